"""A claim is a measured value, a predicted one, and the range in which the two agree.

A comparison whose truth lies at its limit fails by chance about once in 150,000 tries. All studies
together make about 150 of those, so a correct build fails on about one seed in a thousand.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

STANDARD_ERRORS = 4.5
FALSE_ALARM = 2 * float(stats.norm.sf(STANDARD_ERRORS))
ROUNDING = 1e-9


class Estimate(NamedTuple):
    value: float
    error: float = 0.0
    """The standard error, or 0 for an exact value."""

    def __truediv__(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.error / divisor)


class Share(NamedTuple):
    """A count of successes. Rare ones are far from normal, so they get an exact binomial test."""

    hits: int
    trials: int

    @property
    def value(self) -> float:
        return self.hits / self.trials

    @property
    def error(self) -> float:
        return math.sqrt(self.value * (1 - self.value) / self.trials)


Measured = Estimate | Share | float


@dataclass(frozen=True)
class Claim:
    text: str
    measured: float
    error: float
    relation: str
    predicted: float
    holds: bool
    strain: float
    """How near it is to failing, to rank claims of one kind."""


def mean_of(values: ArrayLike) -> Estimate:
    sample = np.asarray(values, float)
    return Estimate(float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(sample.size))


def share_of(flags: ArrayLike) -> Share:
    return Share(int(np.count_nonzero(flags)), np.size(flags))


def slope_of(horizons: ArrayLike, regrets: list[Estimate]) -> Estimate:
    """The least-squares slope of log regret against log horizon, from independent estimates."""
    values, errors = np.array(regrets).T
    logs = np.log(horizons) - np.log(horizons).mean()
    weights = logs / (logs @ logs)
    return Estimate(float(weights @ np.log(values)), math.hypot(*(weights * errors / values)))


def chance_range(measured: Measured, predicted: float) -> tuple[Any, float, float]:
    """The measurement, and the range that chance allows it if `predicted` is its true mean."""
    if isinstance(measured, Share):
        counts = stats.binom(measured.trials, min(predicted, 1))
        low, high = counts.ppf(FALSE_ALARM / 2), counts.isf(FALSE_ALARM / 2)
        return measured, float(low) / measured.trials, float(high) / measured.trials
    estimate = measured if isinstance(measured, Estimate) else Estimate(float(measured))
    slack = STANDARD_ERRORS * estimate.error + ROUNDING * abs(predicted)
    return estimate, predicted - slack, predicted + slack


def equals(text: str, measured: Measured, predicted: float, allowance: float = 0.0) -> Claim:
    """Holds within chance. An `allowance` is for a known systematic error, which `text` states."""
    at, low, high = chance_range(measured, predicted)
    holds = bool(low - allowance <= at.value <= high + allowance)
    strain = abs(at.value - predicted) / (high - low + 2 * allowance or 1)
    return Claim(text, at.value, at.error, "=", predicted, holds, strain)


def at_most(text: str, measured: Measured, bound: float) -> Claim:
    """Holds unless the measurement is above the bound by more than chance."""
    at, _, high = chance_range(measured, bound)
    strain = at.value / bound if bound > 0 else at.value - bound
    return Claim(text, at.value, at.error, "≤", bound, bool(at.value <= high), strain)


def at_least(text: str, measured: Measured, floor: float) -> Claim:
    """Holds unless the measurement is below the floor by more than chance."""
    at, low, _ = chance_range(measured, floor)
    strain = floor / at.value if at.value > 0 else math.inf
    return Claim(text, at.value, at.error, "≥", floor, bool(at.value >= low), strain)


def above(text: str, measured: Measured, level: float = 0.0) -> Claim:
    """Holds only if the measurement is above the level by more than chance."""
    at, _, high = chance_range(measured, level)
    return Claim(text, at.value, at.error, ">", level, bool(at.value > high), high - at.value)


def throughout(claims: Mapping[str, Claim]) -> Claim:
    """One claim in many cases, shown by the case that fails or comes nearest to it."""
    case = max(claims, key=lambda each: (not claims[each].holds, claims[each].strain))
    return replace(claims[case], text=f"{claims[case].text} (closest of {len(claims)}: {case})")
