"""Whether the difference of two arms swings from day to day by more than its pulls explain."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, stdtrit

from bandit_gym.inference.within_days import DayPairs
from bandit_gym.protocol import Floats

LEVEL, LEVEL_PER_DAY = 0.025, 0.005
"""A false alarm costs more with few days, since Student's t then widens a range so much."""
LEAST_RATE_VARIANCE, LEAST_WEIGHT = 3.0, 5.0


class Dispersion(NamedTuple):
    """An entry for each pair of arms."""

    factors: Floats
    """The variance of the difference, over what independent pulls give. 1 if chance explains it."""
    freedom: Floats

    def students(self, scores: Floats) -> Floats:
        """Normal scores as those of Student's t, since the factors come from a few days."""
        return np.asarray(-stdtrit(self.freedom, np.maximum(ndtr(-scores), 1e-300)), np.float64)


def dispersion_of(pairs: DayPairs, is_rate: bool) -> Dispersion:
    """By Cochran's Q. A steady effect may be a steady difference or a steady ratio."""
    by_ratio = pairs.variances if is_rate else pairs.weights * np.abs(pairs.levels)
    sizes = pairs.variances / LEAST_RATE_VARIANCE if is_rate else pairs.weights / LEAST_WEIGHT
    scores, variances, weights, by_ratio = (
        _in_blocks(each, sizes) for each in (pairs.scores, pairs.variances, pairs.weights, by_ratio)
    )
    precisions = _ratio(np.ones_like(variances), variances)
    blocks = np.count_nonzero(variances, axis=0)

    def misfit(shape: Floats) -> Floats:
        slope = _ratio((precisions * scores * shape).sum(0), (precisions * shape**2).sum(0))
        return np.asarray((precisions * (scores - slope * shape) ** 2).sum(axis=0))

    q, freedom = np.minimum(misfit(weights), misfit(by_ratio)), np.maximum(blocks - 1, 1)
    swings = (blocks > 1) & (chdtrc(freedom, q) < np.minimum(LEVEL, LEVEL_PER_DAY * freedom))
    # A day's own luck does not shrink with its size, so large days count for more than Q says.
    shares = _ratio(weights, weights.sum(axis=0))
    seen = _ratio((scores - shares * scores.sum(axis=0)) ** 2, 1 - shares).sum(axis=0)
    factors = np.maximum(q / freedom, _ratio(seen, variances.sum(axis=0)))
    equal_days = _ratio(np.ones(len(q)), (shares**2).sum(axis=0))
    return Dispersion(np.where(swings, factors, 1.0), np.clip(equal_days - 1, 1, freedom))


def _in_blocks(values: Floats, sizes: Floats) -> Floats:
    """Join neighbouring days until each has a size of about 1, since Q needs normal scores."""
    ends = sizes.cumsum(axis=0)
    blocks = np.minimum(np.floor(ends - sizes), np.maximum(np.floor(ends[-1]) - 1, 0))
    rows = (np.diff(blocks, axis=0, prepend=0) > 0).cumsum(axis=0)
    places = rows * values.shape[1] + np.arange(values.shape[1])
    return np.asarray(np.bincount(places.ravel(), values.ravel(), values.size), float).reshape(
        values.shape
    )


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf), np.float64)
