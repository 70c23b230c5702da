"""Comparisons that hold when all arms' means move together from day to day.

Every array of `Moments` here has a row for each day and a column for each arm.
"""

from typing import NamedTuple

import numpy as np

from bandit_gym.inference.moments import Moments
from bandit_gym.inference.sequences import normal_radius
from bandit_gym.protocol import Floats


def differences_within_days(days: Moments, versus: int, alpha: float) -> tuple[Floats, Floats]:
    """Each arm's mean minus that of `versus`, and the radius of its confidence sequence.

    A day weighs h = N_i N_j / (N_i + N_j). The sequence is approximate, and needs a constant
    difference. Arms that share no day have a difference of NaN and an infinite radius.
    """
    pulls, means, squares = (each[:, [versus]] for each in days)
    both, gaps = days.pulls + pulls, days.means - means
    weights = days.pulls * pulls / np.maximum(both, 1)
    variances = (days.squares + squares + weights * gaps**2) / np.maximum(both - 1, 1)
    shared = weights.any(axis=0)
    total = np.where(shared, weights.sum(axis=0), np.nan)
    variance = (weights * variances).sum(axis=0) / total
    radius = normal_radius(total[None], variance[None], alpha)
    return (weights * gaps).sum(axis=0) / total, np.where(shared, radius, np.inf)


class DayFit(NamedTuple):
    """Weighted least squares for mean = arm's effect + day's effect."""

    means: Floats
    """What each arm would average on the whole test's mix of days."""
    precision: Floats
    """The inverse of their covariance, for rewards of variance 1."""

    def draw(self, variance: float, rng: np.random.Generator, count: int) -> Floats:
        """A row of means for each world."""
        root = np.linalg.cholesky(self.precision / variance)
        noise = np.linalg.solve(root.T, rng.standard_normal((len(self.means), count)))
        return np.asarray(self.means + noise.T, np.float64)


def fit_days(days: Moments) -> DayFit | None:
    """None if some arms never ran on a day with the others, not even through a third arm."""
    pulls, sums = days.pulls.sum(axis=0), days.pulls * days.means
    shares = days.pulls / np.maximum(days.pulls.sum(axis=1, keepdims=True), 1)
    overlap = days.pulls.T @ shares
    if not _is_connected(overlap):
        return None
    # Days say nothing of the common level. The last terms hold it at the mean of all rewards.
    weights = pulls / pulls.sum()
    precision = np.diag(pulls) - overlap + np.outer(pulls, weights)
    scores = sums.sum(axis=0) - sums.sum(axis=1) @ shares + weights * sums.sum()
    return DayFit(np.asarray(np.linalg.solve(precision, scores), np.float64), precision)


def _is_connected(overlap: Floats) -> bool:
    reached = newest = np.arange(len(overlap)) == 0
    while newest.any():
        newest = overlap[newest].any(axis=0) & ~reached
        reached = reached | newest
    return bool(reached.all())
