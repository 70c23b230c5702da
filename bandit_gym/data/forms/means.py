"""Rows of a number of pulls, a mean, and a variance or standard deviation."""

import re

import numpy as np

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.data.files.numbers import number_matrix
from bandit_gym.data.forms.arm_rows import RowOptions, group_rows
from bandit_gym.data.forms.arm_table import ArmTable, table_of_means
from bandit_gym.data.forms.days import day_column
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.rollups import Sums, rows_that_count
from bandit_gym.inference.moments import Moments, pooled
from bandit_gym.protocol import Floats

MEAN_WORD = re.compile(r"^(mean|avg|average)([ _-]+|$)|[ _-]+(mean|avg|average)$", re.IGNORECASE)


def from_means(table: RawTable, roles: Roles, how: RowOptions) -> ArmTable:
    trials, mean, spread = roles.trials, roles.mean, roles.variance or roles.std
    assert trials is not None
    assert mean is not None
    assert spread is not None
    if how.empty is not None:
        raise table.error("empty= is for rewards and counts. An empty mean or variance is unknown.")
    day = day_column(table, roles, how.finds_days)
    # Read together, so that one column's decimal mark settles the other's.
    means = number_matrix(table, [mean, spread], empty=0.0)[:, 0]
    pulls = number_matrix(table, [trials], counts=True)[:, 0]
    digits = next((at for at in range(9) if np.allclose(means.round(at), means, 1e-12, 0)), 9)
    slack = np.outer(pulls, [0, 0.5 * 10.0**-digits + 1e-9 * np.abs(means).max()])
    kept = rows_that_count(table, roles, day, Sums(np.column_stack([pulls, pulls * means]), slack))
    pulls, means = pulls[kept], means[kept]
    mean, spread = table.current(mean), table.current(spread)
    spreads = number_matrix(table, [mean, spread], empty=0.0)[:, 1]
    variances = spreads**2 if roles.std else spreads
    every_row = Moments(pulls, means, variances * np.maximum(pulls - 1, 0))
    rows = group_rows(table, roles, day, every_row, pulls[:, None], how)
    parts = rows.final(every_row)
    _refuse_unknown(table, mean, spread, parts.pulls, spreads)
    totals, arm = pooled(parts, rows.arms, (len(rows.names),)), table.current(roles.arm)
    for index in np.flatnonzero(totals.pulls[rows.arms] == 0)[:1]:
        raise table.cell_error(arm, index, f"names {quoted(arm.text(index))}, which has no trials")
    days = None
    # A user's reward grows after their first day, so running means cannot be split into days.
    if rows.days and rows.latest is None and rows.days.fit(table, len(rows.names)):
        days = rows.days.pooled(rows.arms, len(rows.names), parts)
    meaning = f"trials={trials.name!r}, mean={mean.name!r}, "
    meaning += f"{'std' if roles.std else 'variance'}={spread.name!r}"
    unit = MEAN_WORD.sub("", mean.name) or "reward"
    found = rows.found(rows.meaning(arm, meaning), unit, days, every_row, how)
    return table_of_means(table, found, totals)


def _refuse_unknown(
    table: RawTable, mean: Column, spread: Column, pulls: Floats, spreads: Floats
) -> None:
    """Only a row with no pulls needs no mean, and one with a single pull no variance."""
    for column, wrong, fault in (
        (mean, mean.holds("") & (pulls > 0), "is empty"),
        (spread, spread.holds("") & (pulls > 1), "is empty, and a mean says little without it"),
        (spread, spreads < 0, "is negative"),
    ):
        for index in np.flatnonzero(wrong)[:1]:
            raise table.cell_error(column, index, fault)
