"""The integrals against closed forms and plain sampling."""

import numpy as np
import pytest
from scipy.stats import norm

from bandit_gym.inference.best_arm import integrated_outlook, sampled_outlook
from bandit_gym.inference.posteriors import Betas, Normals


@pytest.mark.parametrize("errors", [(1, 1), (1e-6, 1), (1, 1e-6)])
def test_two_normal_arms(errors):
    outlook = integrated_outlook(Normals(np.array([10.0, 10.5]), np.array(errors, float)))
    spread = np.hypot(*errors)
    z = 0.5 / spread
    assert outlook.chance_best[1] == pytest.approx(norm.cdf(z), abs=1e-8)
    assert outlook.expected_loss[1] == pytest.approx(spread * (norm.pdf(z) - z * norm.sf(z)))
    ratio = 1 + outlook.value_remaining
    score = (ratio * 10.5 - 10) / np.hypot(errors[0], ratio * errors[1])
    assert norm.cdf(score) == pytest.approx(0.95, abs=1e-7)


@pytest.mark.parametrize("pulls", [1e6, 1e9, 1e12])
def test_narrow_peaks_are_not_missed(pulls):
    successes = 0.04 * pulls + np.array([0, np.sqrt(2 * pulls * 0.04 * 0.96)])
    chances = integrated_outlook(Betas(1 + successes, 1 + pulls - successes)).chance_best
    assert chances[1] == pytest.approx(norm.cdf(1), abs=1e-3)


def test_many_unlike_arms_match_sampling():
    rng = np.random.default_rng(0)
    pulls = np.rint(10 ** rng.uniform(2, 6, 200))
    successes = rng.binomial(pulls.astype(int), 0.2)
    arms, count = Betas(1.0 + successes, 1 + pulls - successes), 20_000
    exact = integrated_outlook(arms)
    worlds = rng.beta(*arms, (count, 200))
    sampled = sampled_outlook(worlds, np.arange(200))
    errors = np.sqrt((exact.chance_best + 1 / count) / count)
    assert (np.abs(sampled.chance_best - exact.chance_best) < 4.5 * errors).all()
    error = np.hypot(worlds.max(axis=1).std(), worlds.std(axis=0)) / np.sqrt(count)
    assert (np.abs(sampled.expected_loss - exact.expected_loss) < 4.5 * error).all()
    ratios = worlds.max(axis=1) / worlds[:, exact.chance_best.argmax()] - 1
    share = np.mean(ratios <= exact.value_remaining)
    assert share == pytest.approx(0.95, abs=4 * np.sqrt(0.05 * 0.95 / count))


def test_no_value_remaining_for_a_mean_that_may_be_negative():
    assert integrated_outlook(Normals(np.array([0.1, 0.2]), np.ones(2))).value_remaining is None
