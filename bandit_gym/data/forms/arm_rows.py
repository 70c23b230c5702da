"""Which rows of counts or means belong to one arm, and whether they may be added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import counted, quoted
from bandit_gym.data.files.numbers import number_matrix, with_one_spelling
from bandit_gym.data.forms.arm_table import Arms
from bandit_gym.data.forms.days import Days, days_of_rows
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.running_totals import (
    is_called_cumulative,
    rising_order,
    share_of_falls,
)
from bandit_gym.data.forms.samples import sample_of_units
from bandit_gym.data.forms.units import Units, find_units
from bandit_gym.errors import InputError
from bandit_gym.inference.mismatch import split_varies
from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True)
class RowOptions:
    repeats: str | None
    cumulative: bool | None
    empty: float | None
    finds_days: bool
    user: object


@dataclass(frozen=True)
class ArmRows:
    names: tuple[str, ...]
    arms: Ints
    """Each row's arm."""
    days: Days | None = None
    latest: NDArray[np.bool_] | None = None
    """For running totals, the rows of the last day that all arms have. The days are in order."""
    units: Units | None = None

    def final(self, rows: Moments) -> Moments:
        """With no pulls in the rows of running totals that a later day includes."""
        used = 1.0 if self.latest is None else self.latest
        return Moments(rows.pulls * used, rows.means, rows.squares * used)

    def found(
        self, meaning: str, unit: str, by_day: Moments | None, rows: Moments, how: RowOptions
    ) -> Arms:
        days = [self.days] if self.days and self.days.can_fit(len(self.names)) else []
        return Arms(
            self.names,
            meaning,
            unit,
            {days[0].column.name: by_day} if days and by_day else {},
            may_repeat=bool(how.repeats or self.days or self.units),
            daily_pulls=self._daily_pulls(days[0], rows.pulls) if days else None,
            units=self.units,
            sample=sample_of_units(self.units, self.arms, self.final(rows), days),
        )

    def _daily_pulls(self, days: Days, pulls: Floats) -> Floats:
        sums = days.sums(self.arms, len(self.names), pulls)
        if self.latest is None:
            return sums
        sums = sums[: days.codes[self.latest].max() + 1]
        # A gap or a correction in running totals must not pass for a change of the split.
        sums = sums[(sums > 0).all(axis=1) | (np.arange(len(sums)) < (sums > 0).argmax(0).max())]
        return np.asarray(np.diff(np.maximum.accumulate(sums), axis=0, prepend=0), np.float64)

    def meaning(self, arm: Column, columns: str) -> str:
        form = "Rows added up by arm" if len(self.names) < len(self.arms) else "A row per arm"
        form = form if self.latest is None else "Running totals, taken on the last day"
        day = f", day={self.days.column.name!r}" if self.days else ""
        return f"{form}: arm={arm.name!r}, {columns}{day}."


def results(
    table: RawTable, columns: list[Column], empty: float | None, *, counts: bool = False
) -> Floats:
    """As `number_matrix`, for columns in which an empty cell may stand for nothing gained."""
    for column in columns:
        blanks = column.holds("")
        if blanks.any() and empty is None:
            advice = ". If an empty cell means 0, pass empty=0"
            raise table.cell_error(column, blanks.argmax(), "is empty", advice)
        if blanks.any():
            cells = counted(blanks.sum(), "empty cell")
            table.notes.append(f"{cells} of {quoted(column.name)} read as {empty:g}")
    return number_matrix(table, columns, counts=counts, empty=empty)


def group_rows(
    table: RawTable, roles: Roles, day: Column | None, rows: Moments, sizes: Floats, how: RowOptions
) -> ArmRows:
    """`sizes` has the pulls, and then any other counts that a running total would not lower."""
    names, arms = _arms_of_rows(table, table.current(roles.arm), how.repeats)
    if len(names) == len(arms):
        if how.user not in (None, False):
            raise table.error("user= needs several rows for each arm, and it has one.")
        return ArmRows(names, arms)
    needed = bool(roles.day or how.cumulative or not how.repeats)
    days = days_of_rows(table, table.current(day), needed=needed) if day else None
    groups, units = arms if days is None else days.codes * len(names) + arms, None
    if not pd.Index(groups).is_unique or how.user is not None:
        others = [each for each in roles.others(table) if not day or each.position != day.position]
        segment = _segment(others, arms, groups) if how.user is None else None
        units = None if segment else find_units(table, others, arms, rows, how.user)
        is_explained = how.repeats or (units and units.is_assigned) or pd.Index(groups).is_unique
        if not is_explained:
            raise _repeated(table, segment, names, arms, groups)
        if segment:
            _doubt_uneven_segments(table, segment, arms, rows.pulls)
    return replace(_over_days(table, roles, ArmRows(names, arms, days), sizes, how), units=units)


def _over_days(
    table: RawTable, roles: Roles, rows: ArmRows, sizes: Floats, how: RowOptions
) -> ArmRows:
    """Settle whether an arm's days are added up, or are running totals."""
    names, arms, days = rows.names, rows.arms, rows.days
    if days is None:
        if how.cumulative:
            raise table.error("cumulative=True needs day=, the column that puts the rows in order.")
        places: Ints = np.asarray(pd.Series(arms).groupby(arms).cumcount(), np.int64)
        rises = any(share_of_falls(each, arms, sizes) == 0 for each in (places, -places))
        if how.cumulative is None and places.max() > 1 and rises:
            _doubt_adding(table, "day= and cumulative=True")
        return ArmRows(names, arms)
    ranks = None if how.cumulative is False else rising_order(days, arms, sizes)
    if ranks is None and how.cumulative:
        raise table.error(
            f"cumulative=True, but the counts do not grow along {quoted(days.column.name)} as "
            "running totals do."
        )
    if ranks is None:
        return ArmRows(names, arms, days)
    if how.cumulative or (not how.repeats and is_called_cumulative([*roles.used, days.column])):
        return _running_totals(table, names, arms, replace(days, codes=ranks[days.codes]))
    if not how.repeats:
        raise table.error(
            f"the counts grow along {quoted(days.column.name)}, so they may be running totals. "
            "Pass cumulative=True to take the last day, or cumulative=False if each row holds "
            "only its own day."
        )
    _doubt_adding(table, "cumulative=True")
    return ArmRows(names, arms, days)


def _doubt_adding(table: RawTable, remedy: str) -> None:
    table.doubts.append(
        f"The rows were added up, but they grow as running totals do. If they are, pass {remedy} "
        "to take the last day; if not, cumulative=False ends this doubt."
    )


def _running_totals(table: RawTable, names: tuple[str, ...], arms: Ints, days: Days) -> ArmRows:
    """Totals up to different days would compare different visitors, so all stop on one day."""
    is_shared = (days.sums(arms, len(names), np.ones(len(arms))) > 0).all(axis=1)
    if not is_shared.any():
        table.doubts.append(
            "The running totals have no day on which every arm has a row, so the arms cover "
            "different days. Read the arms that ran together, with where=."
        )
        last = np.zeros(len(names), np.int64)
        np.maximum.at(last, arms, days.codes)
        return ArmRows(names, arms, days, days.codes == last[arms])
    latest = days.codes == np.flatnonzero(is_shared)[-1]
    if later := int(np.count_nonzero(days.codes > days.codes[latest][0])):
        day = quoted(days.column.text(int(latest.argmax())))
        table.left_out.append(f"{counted(later, 'row')} after {day}, the last day of every arm")
    return ArmRows(names, arms, days, latest)


def _arms_of_rows(
    table: RawTable, arm: Column, repeats: str | None
) -> tuple[tuple[str, ...], Ints]:
    unnamed = arm.holds("")
    # A rare blank among many names is an entry sent in empty. More suggest merged cells.
    is_rare = unnamed.mean() <= 0.01 and not unnamed[-1] and repeats != "add"
    if not is_rare or (not repeats and 2 * len(arm.distinct[0]) < len(unnamed)):
        table.refuse_empty_cells(arm)
    if unnamed.any():
        by_row = [arm.text(index) or f"(row {row})" for index, row in enumerate(table.rows)]
        arm = replace(arm, cells=pd.Series(by_row))
        table.notes.append(f"{counted(unnamed.sum(), 'empty name')} replaced by the row number")
    names, arms = (arm if repeats == "separate" else with_one_spelling(table, arm)).distinct
    if repeats != "separate":
        return tuple(names), arms
    sizes = np.bincount(arms)
    return tuple(
        names[code] if sizes[code] == 1 else f"{names[code]} (row {row})"
        for code, row in zip(arms, table.rows, strict=True)
    ), np.arange(len(arms))


def _segment(columns: list[Column], arms: Ints, groups: Ints) -> Column | None:
    """A column such as the country, which tells an arm's rows apart and which the arms share."""
    for column in columns:
        values, codes = column.distinct
        is_shared = len(pd.unique(arms * len(values) + codes)) >= 1.5 * len(values)
        if is_shared and pd.Index(groups * len(values) + codes).is_unique:
            return column
    return None


def _doubt_uneven_segments(table: RawTable, segment: Column, arms: Ints, pulls: Floats) -> None:
    values, codes = segment.distinct
    sizes = np.zeros((len(values), arms.max() + 1))
    np.add.at(sizes, (codes, arms), pulls)
    if split_varies(sizes):
        table.doubts.append(
            f"The split differs between the values of {quoted(segment.name)}, so the sums can "
            f"favour an arm that is no better in any. Compare the arms within each with "
            f"day={segment.name!r}, or read one with where={ ({segment.name: values[0]}) }."
        )


def _repeated(
    table: RawTable, segment: Column | None, names: tuple[str, ...], arms: Ints, groups: Ints
) -> InputError:
    repeated = groups[pd.Index(groups).duplicated(keep=False)][0]
    first, second = np.flatnonzero(groups == repeated)[:2]
    fault = f"rows {table.rows[first]} and {table.rows[second]} both name the arm"
    fault += f" {quoted(names[arms[first]])}"
    ways = "repeats='add' to add such rows up, or repeats='separate' to make each an arm."
    if segment is None:
        return table.error(f"{fault}. Pass {ways}")
    return table.error(
        f"{fault}, and differ in {quoted(segment.name)}. Read one part with "
        f"where={ ({segment.name: segment.text(first)}) }. If the parts are days, pass "
        f"day={segment.name!r}. Only if all had the same split, pass {ways}"
    )
