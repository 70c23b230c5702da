"""Simulated tests, watched on each of 60 days, against an independent implementation's."""

from functools import cache

import numpy as np
import pytest
from scipy.special import digamma, ndtr, polygamma

from bandit_gym.inference.best_arm import next_shares
from bandit_gym.inference.mismatch import ANYTIME_LEVEL, ONE_LOOK_LEVEL, anytime_p, one_look_p
from bandit_gym.inference.moments import Moments
from bandit_gym.inference.odds_ratios import OddsRatios
from bandit_gym.inference.sequences import Counts, normal_radius

DAYS, VISITS, TESTS, ALPHA, Z = 60, 500, 1500, 0.05, 1.959964


def assert_share(flags, percent, reference_tests=4000):
    """Within four combined standard errors. A reference of 100% is rounded."""
    share = np.clip(percent / 100, 0.0005, 0.9995)
    error = np.sqrt(share * (1 - share) * (1 / len(flags) + 1 / reference_tests))
    assert np.mean(flags) == pytest.approx(percent / 100, abs=4 * error)


def split(rng, lead, variance):
    """A day's visits by the default split, with a row for each arm."""
    first = rng.binomial(VISITS, next_shares(ndtr([lead, -lead] / np.sqrt(variance)), 0.05)[0])
    return np.array([first, VISITS - first])


@pytest.mark.long
@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([0.05, 0.05], [64.6, 97.9, 60.7]),
        ([0.04, 0.05], [71.1, 98.0, 67.0]),
        ([0.004, 0.004], [45.1, 96.9, 49.9]),
        (np.linspace([0.03] * 2, [0.09] * 2, DAYS), [None, None, 0.1]),
    ],
)
def test_rates(rates, expected):
    rng, rates = np.random.default_rng(0), np.broadcast_to(rates, (DAYS, 2))[..., None]
    pulls, wins = np.zeros((2, DAYS, 2, TESTS))
    truth, covered = rates[0, 1] - rates[0, 0], np.ones((3, TESTS), bool)
    for day in range(DAYS):
        # A Beta's log-odds are near normal, which spares an integral for each test and day.
        a, b = 1 + wins.sum(axis=0), 1 + (pulls - wins).sum(axis=0)
        odds = digamma(a) - digamma(b)
        visits = split(rng, odds[0] - odds[1], (polygamma(1, a) + polygamma(1, b)).sum(axis=0))
        pulls[day], wins[day] = visits, rng.binomial(visits, rates[day])
        n, s = pulls.sum(axis=0), wins.sum(axis=0)
        means, first = s / n, Counts(s[0], n[0] - s[0])
        variances = means * (1 - means) / n
        covered &= [
            np.abs(means[0] - rates[0, 0]) <= Z * np.sqrt(variances[0]),
            first.log_martingale(rates[0, 0]) < -np.log(ALPHA),
            np.abs(means[1] - means[0] - truth) <= Z * np.sqrt(variances.sum(axis=0)),
        ]
    for flags, percent in zip(covered, expected, strict=True):
        if percent is not None:
            assert_share(flags, percent)
    # The sequence within days holds under this adaptive split, and under drift.
    weights, holds = pulls.prod(axis=1) / pulls.sum(axis=1), np.ones(TESTS, bool)
    for end in (1, 2, 4, 7, 12, 20, 35, DAYS):
        second, first = (Counts(wins[:end, a], (pulls - wins)[:end, a]) for a in (1, 0))
        odds = OddsRatios(second, first)
        low, high = odds.excess_sequence(ALPHA) / weights[:end].sum(axis=0)
        holds &= ((low <= truth) & (truth <= high)) | (odds.rarer == 0)
    assert holds.mean() >= 1 - ALPHA


@pytest.mark.long
def test_revenue():
    rng, truth = np.random.default_rng(0), 0.05 * np.exp(0.5)
    pulls, sums, squares = np.zeros((3, 2, TESTS))
    lead, variance, covered = np.zeros(TESTS), np.ones(TESTS), np.ones((4, TESTS), bool)
    for _ in range(DAYS):
        visits = split(rng, lead, variance)
        cells = np.repeat(np.arange(2 * TESTS), rng.binomial(visits, 0.05).ravel())
        orders = rng.lognormal(size=len(cells))
        pulls += visits
        sums += np.bincount(cells, orders, 2 * TESTS).reshape(2, -1)
        squares += np.bincount(cells, orders**2, 2 * TESTS).reshape(2, -1)
        arms = Moments(pulls, sums / pulls, squares - sums**2 / pulls)
        cautious = np.maximum(arms.variances, arms.squares.sum(axis=0) / (pulls - 1).sum(axis=0))
        lead, variance = arms.means[0] - arms.means[1], (cautious / pulls).sum(axis=0)
        covered &= [
            np.abs(arms.means[0] - truth) <= normal_radius(pulls[:1], cautious[:1], ALPHA),
            np.abs(arms.means[0] - truth) <= normal_radius(pulls[:1], arms.variances[:1], ALPHA),
            np.abs(lead) <= normal_radius(pulls, cautious, ALPHA),
            np.abs(lead) <= Z * np.sqrt((arms.variances / pulls).sum(axis=0)),
        ]
    for flags, percent in zip(covered, [97.2, 84.0, 100, 53.3], strict=True):
        assert_share(flags, percent, 2000)


@pytest.mark.long
@pytest.mark.parametrize(
    ("test", "level", "percent"),
    [(one_look_p, ONE_LOOK_LEVEL, 1.2), (anytime_p, ANYTIME_LEVEL, 0.2)],
)
def test_false_alarms_of_a_mismatch(test, level, percent):
    @cache
    def fires(first, day):
        return test(np.array([first, day * VISITS - first], float), np.full(2, 0.5)) < level

    firsts = np.random.default_rng(0).binomial(VISITS, 0.5, (4000, DAYS)).cumsum(axis=1)
    assert_share([any(map(fires, row, range(1, DAYS + 1))) for row in firsts.tolist()], percent)
