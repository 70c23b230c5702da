"""Which rows of counts or means belong to one arm, and whether they may be added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import counted, quoted
from bandit_gym.data.files.numbers import number_matrix, with_one_spelling
from bandit_gym.data.forms.days import Days, days_of_rows
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.running_totals import (
    is_called_cumulative,
    rising_order,
    share_of_falls,
)
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True)
class RowOptions:
    repeats: str | None
    cumulative: bool | None
    empty: float | None
    finds_days: bool


@dataclass(frozen=True)
class ArmRows:
    names: tuple[str, ...]
    arms: Ints
    """Each row's arm."""
    days: Days | None = None
    latest: NDArray[np.bool_] | None = None
    """For running totals, each arm's rows of its last day. The days are then coded in order."""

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
    table: RawTable, roles: Roles, day: Column | None, sizes: Floats, how: RowOptions
) -> ArmRows:
    """`sizes` has the pulls, and then any other counts that a running total would not lower."""
    names, arms = _arms_of_rows(table, table.current(roles.arm), how.repeats)
    if len(names) == len(arms):
        return ArmRows(names, arms)
    needed = bool(roles.day or how.cumulative or not how.repeats)
    days = days_of_rows(table, table.current(day), needed=needed) if day else None
    groups = arms if days is None else days.codes * len(names) + arms
    if not how.repeats and not pd.Index(groups).is_unique:
        raise _repeated(table, roles, names, arms, groups)
    if days is None:
        if how.cumulative:
            raise table.error("cumulative=True needs day=, the column that puts the rows in order.")
        places: Ints = np.asarray(pd.Series(arms).groupby(arms).cumcount(), np.int64)
        rises = any(share_of_falls(each, arms, sizes) == 0 for each in (places, -places))
        if how.cumulative is None and places.max() > 1 and rises:
            _warn_of_adding(table, "day= and cumulative=True")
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
    _warn_of_adding(table, "cumulative=True")
    return ArmRows(names, arms, days)


def _warn_of_adding(table: RawTable, remedy: str) -> None:
    table.warnings.append(
        f"The rows were added up, but they grow as running totals do. If they are, pass {remedy} "
        "to take the last day; if not, cumulative=False ends this warning."
    )


def _running_totals(table: RawTable, names: tuple[str, ...], arms: Ints, days: Days) -> ArmRows:
    last = np.zeros(len(names), np.int64)
    np.maximum.at(last, arms, days.codes)
    if last.min() < last.max():
        table.warnings.append(
            f"The running totals of {quoted(names[last.argmin()])} end before those of "
            f"{quoted(names[last.argmax()])}, so the arms cover different days."
        )
    return ArmRows(names, arms, days, days.codes == last[arms])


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


def _repeated(
    table: RawTable, roles: Roles, names: tuple[str, ...], arms: Ints, groups: Ints
) -> InputError:
    repeated = groups[pd.Index(groups).duplicated(keep=False)][0]
    first, second = np.flatnonzero(groups == repeated)[:2]
    fault = f"rows {table.rows[first]} and {table.rows[second]} both name the arm"
    ways = "repeats='add' to add such rows up, or repeats='separate' to make each an arm."
    for column in roles.others(table):
        pairs = groups * len(column.distinct[0]) + column.distinct[1]
        if pd.Index(pairs).is_unique and len(column.distinct[0]) < len(arms):
            return table.error(
                f"{fault} {quoted(names[arms[first]])}, and differ in {quoted(column.name)}. Read "
                f"one part with where={ ({column.name: column.text(first)}) }. If the parts are "
                f"days, pass day={column.name!r}. Only if all had the same split, pass {ways}"
            )
    return table.error(f"{fault} {quoted(names[arms[first]])}. Pass {ways}")
