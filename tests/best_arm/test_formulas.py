"""The limit, the test and the design, against exact values and general solvers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import rel_entr

from bandit_gym import InputError, Problem, theory
from bandit_gym.inference.glr import GLRTest
from bandit_gym.theory.difference_design import difference_design
from bandit_gym.theory.identification import mixture_constant


@pytest.mark.parametrize(
    ("means", "sigma", "time", "shares"),
    [
        ([0.5, 0.45, 0.43, 0.4], None, 989.792, [0.41652, 0.39026, 0.13622, 0.05699]),
        ([0.3, 0.21, 0.2, 0.19, 0.18], None, 326.642, [0.33589, 0.2515, 0.17663, 0.13242, 0.10357]),
        ([0.5, 0.25, 0], 1, 137.140, [0.46907, 0.46431, 0.06662]),
        ([0, 1], 3, 72, [0.5, 0.5]),
        ([0, 1], None, 1 / np.log(2), [0.5, 0.5]),
    ],
)
def test_the_characteristic_time_and_the_optimal_shares(means, sigma, time, shares):
    assert theory.characteristic_time(means, sigma) == pytest.approx(time, abs=5e-4)
    assert theory.optimal_shares(means, sigma) == pytest.approx(shares, abs=5e-6)


def kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=30, unique=True))
def test_the_shares_meet_the_conditions_of_the_optimum(points):
    means = np.sort(points)[::-1] / 1000
    best, *others = theory.optimal_shares(means)
    pooled = (best * means[0] + others * means[1:]) / (best + np.array(others))
    leaders, own = kl(means[0], pooled), kl(means[1:], pooled)
    assert best * leaders + others * own == pytest.approx(1 / theory.characteristic_time(means))
    assert np.sum(leaders / own) == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("means", [[0.5, 0.5], [0.5], [0.5, 1.5]])
def test_means_with_no_limit_are_refused(means):
    with pytest.raises(InputError):
        theory.characteristic_time(means)


def after_counts(counts, epsilon=0.0, **problem):
    problem = {"reward_range": (0, 1), "goal": "best-arm", "delta": 0.1} | problem
    test = GLRTest(Problem(n_arms=len(counts), epsilon=epsilon, **problem), np.arange(len(counts)))
    for arm, (wins, pulls) in enumerate(counts):
        for pull in range(pulls):
            test.record(arm, float(pull < wins))
    return test


def test_the_statistic_and_the_thresholds():
    counts = [(60, 100), (20, 50), (0, 1)]
    assert after_counts(counts).statistic(1) == pytest.approx(2.686746, abs=5e-7)
    assert after_counts(counts, 0.05).statistic(1) == pytest.approx(4.198503, abs=5e-7)
    assert after_counts(counts).threshold(1, 1) == pytest.approx(np.log(2 * 151 * 2 / 0.1))
    heuristic = after_counts(counts, threshold="heuristic")
    assert heuristic.threshold(1, 1) == pytest.approx(np.log((1 + np.log(151)) / 0.1))
    assert mixture_constant(1) == pytest.approx(2.507095, abs=5e-7)
    normal = after_counts(counts, 0.1, reward_range=None, sigma=2, delta=2 / np.e**2)
    assert normal.statistic(1) == pytest.approx(0.3**2 / (8 * (1 / 100 + 1 / 50)))
    assert normal.threshold(np.e, 1) == pytest.approx(2 * 2.507095 + 2 * np.log(20))


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 40)), min_size=2, max_size=2),
    st.sampled_from([0.0, 0.01, 0.3, 0.9]),
)
def test_the_statistic_is_the_least_over_all_nulls(counts, epsilon):
    test = after_counts(counts, epsilon)
    (n_b, n_j), (m_b, m_j) = (x[[test.leader, 1 - test.leader]] for x in (test.counts, test.means))

    def total(x):
        return n_b * kl(m_b, x) + n_j * kl(m_j, min(x + epsilon, 1))

    inside = minimize_scalar(total, bounds=(0, 1 - epsilon), options={"xatol": 1e-12}).fun
    least = min(inside, total(0), total(1 - epsilon))
    assert (m_b >= m_j, test.statistic(1 - test.leader)) == (True, pytest.approx(least, abs=1e-5))


def test_the_design_for_two_near_arms_pulls_the_arm_that_parts_them():
    arms = np.vstack([np.eye(3), [np.cos(0.01), np.sin(0.01), 0]])
    weights, rho = difference_design(arms, np.array([0, 3]))
    # By Elfving's theorem, it is the square of the least ℓ1 norm that spells the difference.
    assert rho == pytest.approx((1 - np.cos(0.01) + np.sin(0.01)) ** 2, rel=0.01)
    assert weights[1] > 0.98
    assert difference_design(np.eye(5), np.arange(5))[1] == pytest.approx(10, rel=0.01)
