"""Estimates of a target policy's mean reward, from rows that another policy logged.

A row's weight w is the target's probability of the logged action over the logger's. Each estimate
is the mean of a term for each row, so two policies are compared by subtracting their terms.
"""

from typing import NamedTuple

import numpy as np

from bandit_gym.inference.skewed_means import Range, Sample, sample_of
from bandit_gym.protocol import Floats, Ints

ROUNDING_OF_PROPENSITIES = 0.005
ODD_WEIGHTS_LEVEL = 1e-4
ROWS_AT_A_LIMIT = 10


class Terms(NamedTuple):
    values: Floats
    slopes: Floats
    """How much each term rises with its row's reward."""
    ddof: int = 1

    def minus(self, other: "Terms") -> "Terms":
        return Terms(self.values - other.values, self.slopes - other.slopes, self.ddof)


def ips(weights: Floats, rewards: Floats) -> Terms:
    """Inverse propensity scoring: the mean of wr (Horvitz and Thompson 1952)."""
    return Terms(weights * rewards, weights)


def snips(weights: Floats, rewards: Floats) -> Terms:
    """Self-normalised: V = Σwr / Σw, with the standard error sqrt(Σw²(r - V)²) / Σw.

    The terms are the ratio's first-order expansion, which has that mean and that error.
    """
    slopes = weights / weights.mean()
    value = (slopes * rewards).mean()
    return Terms(value + slopes * (rewards - value), slopes, ddof=0)


def doubly_robust(weights: Floats, rewards: Floats, of_target: Floats, of_logged: Floats) -> Terms:
    """The mean of q_π + w (r - q(x, a)), for a reward model q (Dudík, Langford and Li 2011)."""
    return Terms(of_target + weights * (rewards - of_logged), weights)


class Support(NamedTuple):
    """How much of the log an estimate rests on."""

    effective_rows: float
    effective_rewards: float
    max_weight: float
    mean_weight: float


def support_of(weights: Floats, rewards: Floats) -> Support:
    sizes = effective_size(weights), effective_size(weights * np.abs(rewards))
    return Support(*sizes, float(weights.max()), float(weights.mean()))


def are_odd(weights: Sample, level: float = ODD_WEIGHTS_LEVEL) -> bool:
    """True propensities, above 0 wherever the target acts, give weights with a mean of 1."""
    is_rounding = abs(weights.mean - 1) <= ROUNDING_OF_PROPENSITIES
    return not is_rounding and weights.range(level).nearest(1) != 1


def effective_size(values: Floats) -> float:
    """(Σv)² / Σv²: the number of equal values that would be as steady as these."""
    squares = np.einsum("i,i", values, values)
    return float(values.sum() ** 2 / squares) if squares else 0.0


class Outcomes:
    """A log's rewards, with how far they might have gone and which rows go together."""

    def __init__(self, rewards: Floats, units: Ints | None) -> None:
        self.rewards, self.units = rewards, units
        self.is_rate = bool(((rewards == 0) | (rewards == 1)).all())
        self.limits = Range(float(rewards.min()), float(rewards.max()))
        """The rewards' range."""
        if self.is_rate:
            self.limits = reach = Range(0.0, 1.0)
        else:
            reach = _reach_of(rewards)
        piled = min(np.count_nonzero(rewards == end) for end in self.limits)
        self.is_bounded = self.is_rate or piled >= ROWS_AT_A_LIMIT
        """Whether rewards stop at their limits, as ratings do, or may go on, as payments do."""
        self.changes = [end - rewards for end in reach]
        if units is not None:
            self.sizes = np.bincount(units)
            totals = self.totals(rewards - (mean := rewards.mean()))
            least, most = (self.sizes * (end - mean) for end in reach)
            # No unit is taken to stray further than the log's units suggest, or than it can.
            self.unit_changes = [np.clip(end, least, most) - totals for end in _reach_of(totals)]

    def totals(self, values: Floats) -> Floats:
        """The sum for each unit. With no units, each row is one."""
        return values if self.units is None else np.bincount(self.units, values).astype(float)

    def sample(self, terms: Terms) -> Sample:
        """The extremes are the terms that a row, or a unit, would have with an extreme reward."""
        mean = float(terms.values.mean())
        deviations = terms.values - mean
        extremes = _extremes(deviations, terms.slopes, self.changes)
        if self.units is None:
            return sample_of(mean, deviations, extremes)
        deviations, slopes = self.totals(deviations), self.totals(terms.slopes) / self.sizes
        extremes = extremes.holding(_extremes(deviations, slopes, self.unit_changes))
        return self._by_unit(mean, deviations, extremes)

    def mean_weight(self, weights: Floats) -> Sample:
        mean = float(weights.mean())
        deviations = self.totals(weights - mean)
        extremes = Range(-mean, 0.0).holding(Range(deviations.min(), deviations.max()))
        return self._by_unit(mean, deviations, extremes)

    def _by_unit(self, mean: float, totals: Floats, extremes: Range) -> Sample:
        """A mean over rows is a ratio of two means over units. This is its expansion."""
        sample, share = sample_of(mean, totals, extremes), len(totals) / len(self.rewards)
        extremes = Range(share * extremes.low, share * extremes.high)
        return sample._replace(extremes=extremes, scale=share * sample.scale)


def _reach_of(values: Floats) -> Range:
    """The values that make the variance: on each side of the mean, Σd³ / Σd² away from it.

    For two kinds of value, it is those two. The very largest of a heavy tail would double a
    range's width, and Σd² / Σd would cover too seldom.
    """
    mean, ends = float(values.mean()), []
    for side in (np.minimum(values - mean, 0), np.maximum(values - mean, 0)):
        weights = (side / (np.abs(side).max() or 1.0)) ** 2
        ends.append(mean + float(np.einsum("i,i", weights, side) / (weights.sum() or 1.0)))
    return Range(*ends)


def _extremes(deviations: Floats, slopes: Floats, changes: list[Floats]) -> Range:
    found = Range(0.0, 0.0)
    for change in changes:
        moved = slopes * change
        moved += deviations
        found = found.holding(Range(float(moved.min()), float(moved.max())))
    return found
