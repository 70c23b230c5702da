"""Rows of successes out of trials, or of votes."""

import numpy as np

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.data.files.numbers import number_matrix
from bandit_gym.data.forms.arm_rows import ArmRows, RowOptions, group_rows, results
from bandit_gym.data.forms.arm_table import ArmTable, table_of_counts
from bandit_gym.data.forms.days import day_column
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.rollups import Sums, rows_that_count
from bandit_gym.data.forms.running_totals import daily_increments
from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Floats


def from_counts(table: RawTable, roles: Roles, how: RowOptions) -> ArmTable:
    is_rate = bool(roles.trials and roles.successes)
    columns = [each for each in (roles.trials, roles.successes) if each]
    columns = columns or list(roles.payoff_counted_by)
    if is_rate and columns[0].holds("").any():
        number_matrix(table, columns[:1], counts=True)  # `empty` stands for no number of trials
    day = day_column(table, roles, how.finds_days)
    values = results(table, columns, how.empty, counts=True)
    sizes = values if is_rate else np.column_stack([values.sum(axis=1), values])
    kept = rows_that_count(table, roles, day, Sums(sizes, np.zeros_like(sizes)))
    values, sizes = values[kept], sizes[kept]
    if is_rate:
        paying, unit = [0.0, 1.0], columns[1].name
        meaning = f"trials={columns[0].name!r}, successes={columns[1].name!r}"
        values = np.column_stack([sizes[:, 0] - sizes[:, 1], sizes[:, 1]])
    else:
        paying, unit = list(roles.payoff_counted_by.values()), "reward"
        meaning = f"counts={dict(zip((each.name for each in columns), paying, strict=True))}"
    parts = _moments(values, np.array(paying))
    rows = group_rows(table, roles, day, parts, sizes, how)
    used = slice(None) if rows.latest is None else rows.latest
    if is_rate:
        _check_successes(table, columns, sizes, rows, may_be_late=how.repeats == "add")
    payoffs, places = np.unique(paying, return_inverse=True)
    counts = np.zeros((len(rows.names), len(payoffs)), np.int64)
    np.add.at(counts, (rows.arms[used, None], places), values[used].astype(np.int64))
    arm = table.current(roles.arm)
    for index in np.flatnonzero(counts.sum(axis=1)[rows.arms] == 0)[:1]:
        raise table.cell_error(arm, index, f"names {quoted(arm.text(index))}, which has no trials")
    days = _by_day(table, rows, values, np.array(paying))
    found = rows.found(rows.meaning(arm, meaning), unit, days, parts, how)
    return table_of_counts(table, found, payoffs, counts.ravel())


def _check_successes(
    table: RawTable, columns: list[Column], values: Floats, rows: ArmRows, *, may_be_late: bool
) -> None:
    """A success can come a day after its trial, so rows that are added need only fit in total."""
    (trials, successes), excess = columns, values[:, 1] - values[:, 0]
    fits_in_total = (np.bincount(rows.arms, excess) <= 0)[rows.arms] & (rows.latest is None)
    for index in np.flatnonzero((excess > 0) & ~(fits_in_total & may_be_late))[:1]:
        tried, won = values[index]
        fault = f"has more successes ({won:,.0f}) than {trials.name!r} has trials ({tried:,.0f})"
        advice = ". If successes can come after their trial's day, pass repeats='add'"
        raise table.cell_error(successes, index, fault, advice if fits_in_total[index] else "")
    for index in np.flatnonzero(excess > 0)[:1]:
        table.notes.append(f"more successes than trials in row {table.rows[index]}, taken as late")


def _by_day(table: RawTable, rows: ArmRows, values: Floats, paying: Floats) -> Moments | None:
    """`values` has a column for each of the payoffs in `paying`."""
    days, n_arms = rows.days, len(rows.names)
    if days is None or not days.fit(table, n_arms):
        return None
    counts = np.stack([days.sums(rows.arms, n_arms, each) for each in values.T], axis=-1)
    if rows.latest is not None:
        present = days.sums(rows.arms, n_arms, np.ones(len(values)))
        end = days.codes[rows.latest].max() + 1
        if (steps := daily_increments(table, counts[:end], present[:end])) is None:
            return None
        counts = steps
    if paying.tolist() == [0, 1]:
        return days.rates(table, counts[..., 1], counts.sum(axis=-1))
    return _moments(counts, paying)


def _moments(counts: Floats, paying: Floats) -> Moments:
    """The last axis of `counts` has an entry for each of the payoffs in `paying`."""
    pulls = counts.sum(axis=-1)
    means = counts @ paying / np.maximum(pulls, 1)
    return Moments(pulls, means, (counts * (paying - means[..., None]) ** 2).sum(axis=-1))
