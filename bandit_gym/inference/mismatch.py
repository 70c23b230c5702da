"""Whether the arms' numbers of pulls fit a fixed plan: the test for a sample ratio mismatch."""

import math

import numpy as np
from scipy.special import chdtrc, gammaln

from bandit_gym.inference.sequences import KAPPA
from bandit_gym.protocol import Floats

ONE_LOOK_LEVEL, ANYTIME_LEVEL = 0.001, 0.01


def one_look_p(pulls: Floats, shares: Floats) -> float:
    """Pearson's chi-squared test."""
    expected = pulls.sum() * shares
    return float(chdtrc(len(pulls) - 1, ((pulls - expected) ** 2 / expected).sum()))


def anytime_p(pulls: Floats, shares: Floats) -> float:
    """Lindon and Malek's (2022) test, which stays valid however often one looks."""
    return math.exp(-max(float(_log_evidence(pulls, shares)), 0.0))


def by_day_p(pulls: Floats, shares: Floats) -> float:
    """The same for a row of pulls for each day, whose mismatches may cancel in the total.

    The product of the days' evidence finds a fault that lasts, and its mean a fault on one day.
    """
    logs = _log_evidence(pulls, shares)
    either = np.logaddexp(logs.sum(), np.logaddexp.reduce(logs) - math.log(len(logs))) - math.log(2)
    return math.exp(-max(float(either), 0.0))


def split_varies(pulls: Floats) -> bool:
    """Whether the rows of pulls, such as those of each day, have different splits."""
    totals = pulls.sum(axis=0)
    return by_day_p(pulls[:, totals > 0], totals[totals > 0] / totals.sum()) < ANYTIME_LEVEL


def _log_evidence(pulls: Floats, shares: Floats) -> Floats:
    prior = KAPPA * shares
    by_arm = gammaln(prior + pulls) - gammaln(prior) - pulls * np.log(shares)
    return np.asarray(gammaln(KAPPA) - gammaln(KAPPA + pulls.sum(axis=-1)) + by_arm.sum(axis=-1))
