"""Comparisons that hold when all arms' means move together from day to day.

Every array of `Moments` here has a row for each day and a column for each arm.
"""

from typing import NamedTuple

import numpy as np

from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Floats


class DayPairs(NamedTuple):
    """Each arm beside one other, on each day."""

    weights: Floats
    """h = N_i N_j / (N_i + N_j), the pulls that the day's difference is worth."""
    scores: Floats
    """h times the difference of the means."""
    variances: Floats
    """Of the scores, if the two arms' rewards are alike."""
    own_variances: Floats
    """The same from each arm's own rewards, which is larger if the smaller arm varies more."""
    levels: Floats
    """The mean of both arms together."""

    @property
    def variance(self) -> Floats:
        """Of the sum of the scores."""
        return np.asarray(np.maximum(self.variances.sum(axis=0), self.own_variances.sum(axis=0)))


def pair_days(days: Moments, versus: int) -> DayPairs:
    pulls, means, squares = (each[:, [versus]] for each in days)
    both, gaps = np.maximum(days.pulls + pulls, 1), days.means - means
    share = days.pulls / both
    weights = share * pulls
    variances = (days.squares + squares + weights * gaps**2) / np.maximum(both - 1, 1)
    own = (1 - share) ** 2 * (days.squares + days.pulls * ((1 - share) * gaps) ** 2)
    own += share**2 * (squares + pulls * (share * gaps) ** 2)
    own *= weights > 0
    return DayPairs(weights, weights * gaps, weights * variances, own, means + share * gaps)


class DayFit(NamedTuple):
    """Weighted least squares for mean = arm's effect + day's effect."""

    means: Floats
    """What each arm would average on the whole test's mix of days."""
    precision: Floats
    """The inverse of their covariance, for rewards of variance 1."""
    efficiency: float
    """The information that is left within the days, as a share of that in the totals."""

    def draw(self, variance: float, rng: np.random.Generator, count: int) -> Floats:
        """A row of means for each world."""
        root = np.linalg.cholesky(self.precision / variance)
        noise = np.linalg.solve(root.T, rng.standard_normal((len(self.means), count)))
        return np.asarray(self.means + noise.T, np.float64)


def fit_days(days: Moments) -> DayFit | None:
    """None if some arms never ran on a day with the others, not even through a third arm."""
    pulls, sums = days.pulls.sum(axis=0), days.pulls * days.means
    shares = days.pulls / np.maximum(days.pulls.sum(axis=1, keepdims=True), 1)
    if not is_connected(days.pulls):
        return None
    overlap = days.pulls.T @ shares
    # Days say nothing of the common level. The last terms hold it at the mean of all rewards.
    weights = pulls / pulls.sum()
    precision = np.diag(pulls) - overlap + np.outer(pulls, weights)
    scores = sums.sum(axis=0) - sums.sum(axis=1) @ shares + weights * sums.sum()
    efficiency = float((pulls.sum() - overlap.trace()) / (pulls @ (1 - weights)))
    return DayFit(np.asarray(np.linalg.solve(precision, scores), np.float64), precision, efficiency)


def is_connected(pulls: Floats) -> bool:
    ran = pulls > 0
    reached = newest = np.arange(ran.shape[1]) == 0
    while newest.any():
        newest = ran[ran[:, newest].any(axis=1)].any(axis=0) & ~reached
        reached = reached | newest
    return bool(reached.all())
