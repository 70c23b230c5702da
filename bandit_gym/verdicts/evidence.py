"""A table's doubts, and what is left of its evidence once units and days are allowed for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.arm_table import ArmTable
from bandit_gym.inference.mismatch import split_varies
from bandit_gym.inference.moments import Moments
from bandit_gym.inference.within_days import DayFit, fit_days, is_connected
from bandit_gym.protocol import Floats
from bandit_gym.verdicts.comparisons import Comparison
from bandit_gym.verdicts.split import Plan, Split, check_split

DRIFT = 0.5
"""How far the days must move an arm's mean to matter, in its standard errors."""
MOST_ARMS_BY_DAY = 2000


@dataclass(frozen=True, eq=False)
class Evidence:
    table: ArmTable
    days: Moments | None
    split: Split
    alpha: float
    doubts: tuple[str, ...] = ()
    """With any, there is no verdict."""

    @cached_property
    def fit(self) -> DayFit | None:
        """If all means moved while the split moved, so that the totals compare different days."""
        totals = self.table.sample.totals
        if self.days is None or not 1 < len(totals.pulls) <= MOST_ARMS_BY_DAY:
            return None
        fit, variance = fit_days(self.days), _pooled_variance(totals)
        if fit is None or not variance:
            return None
        errors = np.sqrt(variance / np.maximum(totals.pulls, 1))
        return fit if (np.abs(fit.means - totals.means) > DRIFT * errors).any() else None

    @property
    def means(self) -> Floats:
        return self.fit.means if self.fit else self.table.sample.totals.means

    @cached_property
    def dispersion(self) -> float:
        """How many pulls are worth one independent pull, as the days' swings show it."""
        if self.days is None or len(self.means) < 2:
            return 1.0
        largest = int(self.table.sample.totals.pulls.argmax())
        factors = self.against(largest).dispersion.factors
        return float(np.median(np.delete(factors, largest)))

    @cached_property
    def effective(self) -> Moments:
        """The independent pulls, with the rows' own variance, that would tell as much."""
        table, totals = self.table, self.table.sample.totals
        if not (table.sample.user or self.fit or self.dispersion > 1):
            return totals
        variances = np.nan_to_num(table.variances)
        rows = Moments(table.pulls.astype(np.float64), table.means, variances * (table.pulls - 1))
        of_rows, of_sample = _pooled_variance(rows), _pooled_variance(totals)
        pulls = np.minimum(totals.pulls * (of_rows / of_sample if of_sample else 1), rows.pulls)
        pulls = pulls * (self.fit.efficiency if self.fit else 1) / self.dispersion
        pulls, means = np.maximum(pulls, np.minimum(rows.pulls, 2)), self.means
        if len(table.payoffs):
            means = means.clip(table.payoffs.min(), table.payoffs.max())
        return Moments(pulls, means, variances * (pulls - 1))

    def against(self, versus: int) -> Comparison:
        return Comparison(self.table.sample, self.days, versus)

    @cached_property
    def winner(self) -> int | None:
        """The arm that beats every other, if there is no doubt.

        A false winner has beaten one of the truly best arms, so only that arm's pairs share alpha.
        """
        n_arms, sign = len(self.means), -1 if self.table.better == "lower" else 1
        if self.doubts or n_arms < 2:
            return None
        leader = int((sign * self.means).argmax())
        signs = self.against(leader).signs(self.alpha / (n_arms - 1))
        return leader if (np.delete(signs, leader) == -sign).all() else None


def evidence_of(table: ArmTable, plan: "Plan | None" = None, alpha: float = 0.05) -> Evidence:
    """The one place that decides whether a table of arms can bear a verdict."""
    split = check_split(plan, table.names, table.sample)
    found = Evidence(table, table.sample.days, split, alpha, (*table.doubts, *split.doubts))
    if more := _doubt_of_days(found) or _doubt_of_dates(found):
        return replace(found, doubts=(*found.doubts, more))
    return found


def _doubt_of_days(found: Evidence) -> str | None:
    sample = found.table.sample
    if not sample.totals.pulls.all():
        name = quoted(found.table.names[sample.totals.pulls.argmin()])
        return f"No unit keeps to {name}. Name the column by which arms were given with user=."
    if found.days is None:
        return None
    if len(found.table.names) > MOST_ARMS_BY_DAY:
        if not split_varies(found.days.pulls):
            return None
        return (
            f"The split changed from day to day, and over {MOST_ARMS_BY_DAY:,} arms are too many "
            "to compare within days. Read fewer arms, or days with one split, with where=."
        )
    if is_connected(found.days.pulls):
        return None
    return (
        "Some arms never ran on the same day as the others, so a change over time would pass for "
        "a difference between them. Run them side by side, or read those that were with where=."
    )


def _doubt_of_dates(found: Evidence) -> str | None:
    columns = list(found.table.sample.by_day.items())
    if found.doubts or not _pooled_variance(found.table.sample.totals):
        return None
    for name, days in columns[1:]:
        if replace(found, days=days).winner != found.winner:
            return (
                f"Both {quoted(columns[0][0])} and {quoted(name)} hold dates, and the verdict "
                "depends on the choice. Name the day on which the arms were assigned with day=."
            )
    return None


def _pooled_variance(groups: Moments) -> float:
    return float(groups.squares.sum() / max(np.maximum(groups.pulls - 1, 0).sum(), 1))
