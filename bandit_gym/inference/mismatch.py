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
    prior = KAPPA * shares
    by_arm = gammaln(prior + pulls) - gammaln(prior) - pulls * np.log(shares)
    log_evidence = gammaln(KAPPA) - gammaln(KAPPA + pulls.sum()) + by_arm.sum()
    return math.exp(-max(float(log_evidence), 0.0))
