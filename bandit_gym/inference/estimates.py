"""Means, shares and slopes, each with its standard error."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    value: float
    error: float = 0.0
    """The standard error, or 0 for an exact value."""


class Share(NamedTuple):
    """A count of successes. Rare ones are far from normal, so they need an exact binomial test."""

    hits: float
    total: int

    @property
    def value(self) -> float:
        return self.hits / self.total

    @property
    def error(self) -> float:
        return math.sqrt(self.value * (1 - self.value) / self.total)


def mean_of(values: ArrayLike) -> Estimate:
    sample = np.asarray(values, float)
    return Estimate(float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(sample.size))


def share_of(flags: ArrayLike) -> Share:
    return Share(float(np.asarray(flags).sum()), np.size(flags))


def share_above(values: ArrayLike, level: float) -> Share:
    """NaN if any value is, where a comparison would count it as a miss."""
    return share_of(np.heaviside(np.subtract(values, level), 0))


def slope_of(points: Mapping[int, Estimate]) -> Estimate:
    """The least-squares slope on logarithmic axes, from independent estimates."""
    values, errors = np.array(list(points.values())).T
    logs = np.log(list(points)) - np.log(list(points)).mean()
    weights = logs / (logs @ logs)
    return Estimate(float(weights @ np.log(values)), math.hypot(*(weights * errors / values)))
