"""Confidence sequences: intervals that hold at all times at once, with probability 1 - alpha.

They are Robbins's (1970) mixture martingales; see Howard et al. (2021). For S successes and F
failures, the rate p stays in the sequence while

    M(p) = B(κp + S, κ(1 - p) + F) / (B(κp, κ(1 - p)) p^S (1 - p)^F) < 1 / alpha.

At the true rate M is a martingale under any allocation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from bandit_gym.inference.bisection import boundary
from bandit_gym.protocol import Floats

KAPPA = 100.0
"""The mixture's weight in pulls. The guarantee needs it fixed before the test."""
EDGE = 1e-15
OUTWARDS: Floats = np.array([[-1.0], [1.0]])


class Counts(NamedTuple):
    successes: Floats
    failures: Floats

    @property
    def rates(self) -> Floats:
        return self.successes / np.maximum(self.successes + self.failures, 1)

    def log_martingale(self, rate: Floats) -> Floats:
        p = np.clip(rate, EDGE, 1 - EDGE)
        a, b = KAPPA * p, KAPPA * (1 - p)
        mixture: Floats = betaln(a + self.successes, b + self.failures) - betaln(a, b)
        likelihood: Floats = self.successes * np.log(p) + self.failures * np.log1p(-p)
        logs: Floats = mixture - likelihood
        return logs


def rate_sequence(arms: Counts, alpha: float) -> Floats:
    """A row of lower ends and a row of upper ends."""
    level = -np.log(alpha)
    return boundary(lambda p: arms.log_martingale(p) < level, arms.rates, [[0.0], [1.0]])


def normal_radius(
    pulls: Floats, variances: Floats, alpha: float, kappa: float | Floats = KAPPA
) -> Floats:
    """Half the sequence's width, for the sum or difference of the means along the first axis.

    Exact for Gaussian rewards of known variance, and otherwise approximate.
    """
    spread = (variances * (pulls + kappa) / pulls**2).sum(axis=0)
    radius: Floats = np.sqrt(spread * (np.log1p(pulls / kappa).sum(axis=0) - 2 * np.log(alpha)))
    return radius
