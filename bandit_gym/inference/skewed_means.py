"""A range for a mean that holds where the values are skewed, and the rare ones may be missing.

Each end is a quantile of the Bayesian bootstrap, after one more value is added at that extreme.
For values of 0 and 1 this is Clopper and Pearson's interval. The quantile is that of a gamma
distribution with the bootstrap's first three moments, so nothing is drawn.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri

from bandit_gym.protocol import Floats

ALPHA = 0.05
LEAST_SKEW = 1e-3


class Range(NamedTuple):
    low: float = math.nan
    high: float = math.nan

    def holding(self, other: "Range") -> "Range":
        return Range(min(self.low, other.low), max(self.high, other.high))

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def within(self, limits: "Range") -> "Range":
        return Range(*map(limits.nearest, self))


class Sample(NamedTuple):
    """All that a range needs of some independent values."""

    size: int
    mean: float
    extremes: Range
    """How far below and above the mean one more value might lie."""
    scale: float
    """The unit of the two sums of powers, so that they stay finite."""
    squares: float
    cubes: float

    def error(self, ddof: int = 1) -> float:
        return self.scale * math.sqrt(self.squares / (max(self.size - ddof, 1) * self.size))

    def range(self, alpha: float = ALPHA) -> Range:
        low, high = self.extremes
        return Range(self._quantile(low, alpha / 2), self._quantile(high, 1 - alpha / 2))

    def _quantile(self, extreme: float, level: float) -> float:
        added, size = extreme / self.scale, self.size + 1
        shift, squares = added / size, self.squares + added**2
        variance = (squares - size * shift**2) / (size * (size + 1))
        if variance <= 0:
            return self.mean
        cubes = self.cubes + added**3 - 3 * shift * squares + 2 * size * shift**3
        skew = 2 * cubes / (size * (size + 1) * (size + 2)) / variance / math.sqrt(variance)
        return self.mean + self.scale * (shift + math.sqrt(variance) * _gamma_score(level, skew))


def sample_of(mean: float, deviations: Floats, extremes: Range) -> Sample:
    """`extremes` are deviations from the mean too."""
    scale = max(-extremes.low, extremes.high) or 1.0
    scaled = deviations / scale
    squares = scaled * scaled
    cubes = float(np.einsum("i,i", squares, scaled))
    return Sample(len(scaled), mean, extremes, scale, float(squares.sum()), cubes)


def _gamma_score(level: float, skew: float) -> float:
    """A quantile of the gamma distribution with a mean of 0, a variance of 1 and this skew."""
    if abs(skew) < LEAST_SKEW:
        return float(ndtri(level))
    shape = 4 / skew**2
    return float(gammaincinv(shape, level if skew > 0 else 1 - level) - shape) * skew / 2
