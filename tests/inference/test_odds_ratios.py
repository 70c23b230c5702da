"""The conditional likelihood against SciPy's noncentral hypergeometric distribution."""

import numpy as np
import pytest
from scipy.stats import nchypergeom_fisher, norm

from bandit_gym.inference.odds_ratios import PRIOR_DEVIATIONS, PRIOR_WEIGHTS, OddsRatios
from bandit_gym.inference.sequences import Counts

LOGS = np.linspace(-8, 8, 3201)
# For each day: the first arm's successes and pulls, and the second's.
TESTS = [
    [(0, 20, 3, 25)],
    [(1, 1, 0, 1)] * 9 + [(0, 1, 1, 1)] * 2,
    [(0, 50, 1, 950), (2, 50, 0, 950), (0, 50, 0, 950), (1, 50, 2, 950)],
    [(9, 20, 15, 20), (8, 16, 12, 17)],
    [(40, 1000, 70, 1000), (0, 0, 9, 100), (300, 900, 25, 100)],
]


def odds_of(days):
    x, n, y, m = np.array(days, float).T[..., None]
    return OddsRatios(Counts(x, n - x), Counts(y, m - y))


def likelihood(days, logs):
    total = 0
    for x, n, y, m in days:
        if n and m and x + y:
            chances = nchypergeom_fisher.logpmf(x, n + m, n, x + y, np.exp(np.append(0, logs)))
            total = total + chances[1:] - chances[0]
    return np.exp(total)


@pytest.mark.parametrize("days", TESTS)
def test_the_evidence_and_the_ends(days):
    prior = (PRIOR_WEIGHTS * norm.pdf(LOGS, 0, PRIOR_DEVIATIONS)).sum(axis=0)
    evidence, odds = np.trapezoid(likelihood(days, LOGS) * prior, LOGS), odds_of(days)
    assert np.exp(odds.log_evidence[0]) == pytest.approx(evidence, rel=0.01)
    ends = odds.sequence(0.05)[:, 0]
    assert likelihood(days, ends[np.abs(ends) < 39]) == pytest.approx(0.05 * evidence, rel=0.03)


def test_a_trillion_pulls_agree_with_the_normal_limit():
    odds, error = odds_of([(5e10, 1e12, 5e10, 1e12)]), np.sqrt(2 / (1e12 * 0.05 * 0.95))
    evidence = (PRIOR_WEIGHTS * error / PRIOR_DEVIATIONS).sum()
    radius = error * np.sqrt(-2 * np.log(0.05 * evidence))
    assert odds.sequence(0.05)[:, 0] == pytest.approx([-radius, radius], rel=1e-3)
