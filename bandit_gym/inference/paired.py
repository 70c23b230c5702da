"""The difference between two agents, taken run by run."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bandit_gym.inference.intervals import margin
from bandit_gym.inference.ranks import ROUNDING

MANY_RUNS = 30
"""Fewer runs that are all alike have an unknown error, not one of 0."""


@dataclass(frozen=True)
class PairedDifference:
    """The first agent's figure minus the second's, over the runs that both played."""

    mean: float
    margin: float
    """Half the width of the 95% interval, from Student's t. NaN if it is unknown."""
    runs: int

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def paired_difference(first: NDArray[np.float64], second: NDArray[np.float64]) -> PairedDifference:
    runs = min(len(first), len(second))
    both = np.array([first[:runs], second[:runs]])
    gaps = both[0] - both[1]
    mean = float(gaps.mean())
    if np.ptp(gaps) <= ROUNDING * np.abs(both).max():
        is_zero = abs(mean) <= ROUNDING * np.abs(both).mean(axis=1).max()
        return PairedDifference(
            0.0 if is_zero else mean, 0.0 if runs >= MANY_RUNS else math.nan, runs
        )
    error = gaps.std(ddof=1) / math.sqrt(runs) if runs > 1 else math.nan
    return PairedDifference(mean, float(margin(error, runs)), runs)
