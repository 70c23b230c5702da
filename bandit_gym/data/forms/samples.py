"""A table's independent observations, which are what a verdict may rest on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bandit_gym.data.forms.days import Days
from bandit_gym.data.forms.units import Units
from bandit_gym.inference.moments import Moments, pooled, single_pulls
from bandit_gym.inference.sequences import KAPPA
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True)
class Sample:
    """An observation is a pull, or the mean of one unit's pulls."""

    totals: Moments
    is_rate: bool
    """Whether every observation is 0 or 1."""
    by_day: dict[str, Moments] = field(default_factory=dict)
    """For each column that may hold the day of assignment, the likeliest first, a row per day."""
    daily_pulls: Floats | None = None
    """These can be known where the days' rewards are not."""
    user: str | None = None
    """The column of the units."""
    kappa: float = KAPPA
    """The weight of a sequence's mixture, in observations. A unit weighs as much as its pulls."""

    @property
    def days(self) -> Moments | None:
        return next(iter(self.by_day.values()), None)


def sample_of_units(
    units: Units | None, arms: Ints, rows: Moments, days: Sequence[Days]
) -> Sample | None:
    """None if the pulls were assigned one by one. A unit belongs to its first day."""
    if units is None or not units.is_assigned:
        return None
    own, rewards = units.means(arms, rows)
    has_pulls, n_arms = rewards.pulls > 0, int(arms.max()) + 1
    own, means = own[has_pulls], single_pulls(rewards.means[has_pulls])
    by_day = {}
    for each in days:
        first = np.full(units.count, len(each.labels))
        np.minimum.at(first, units.codes, each.ranks()[each.codes])
        cells = first[has_pulls] * n_arms + own
        by_day[each.column.name] = pooled(means, cells, (len(each.labels), n_arms))
    is_rate = bool(((means.means == 0) | (means.means == 1)).all())
    totals, kappa = pooled(means, own, (n_arms,)), KAPPA * len(own) / rewards.pulls.sum()
    return Sample(totals, is_rate, by_day, user=units.column.name, kappa=max(float(kappa), 1.0))
