"""The day of each row."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import (
    is_dates,
    plain_numbers,
    possible_times,
    unix_day,
    without_times,
)
from bandit_gym.data.files.names import folded, natural_key, quoted
from bandit_gym.data.forms.roles import Roles
from bandit_gym.inference.moments import Moments, pooled, rate_moments
from bandit_gym.protocol import Floats, Ints

# Names break ties between columns of dates, and mark those of days that are only numbered.
ASSIGNED = re.compile(r"(assign(ment|ed)|expos(ure|ed)|enrol+(ment|ed))(date|day|at|on|time.*)")
DAY = re.compile(r"((event|assignment|assigned|exposure|visit|report)?(date|day))|datum|ds|dt")
MOMENT = re.compile(r"(event)?(timestamp|datetime|time|ts)|(assigned|exposed)at")
PERIOD = re.compile(r"week|month|hour|period|(time|days?)sincestart")
MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Days:
    column: Column
    labels: list[str]
    codes: Ints
    """Each row's place among the labels."""

    def fit(self, table: RawTable, n_arms: int) -> bool:
        """Whether there are days to compare within, and room for each with each arm."""
        if len(self.labels) * n_arms > MOST_CELLS:
            _ignore(table, self.column, f"it gives over {MOST_CELLS:,} pairs of a day and an arm")
        return self.can_fit(n_arms)

    def can_fit(self, n_arms: int) -> bool:
        return 1 < len(self.labels) <= MOST_CELLS / n_arms

    def orders(self) -> list[Ints]:
        """Each way to put the labels in order of time, the likeliest first."""
        labels, own = self.labels, np.arange(len(self.labels))
        times = possible_times(Column("", 0, pd.Series(labels, dtype=object)))
        orders = [np.argsort(each, kind="stable") for each in times if len(each) == len(labels)]
        by_name = np.array(sorted(own, key=lambda day: natural_key(labels[day])))
        # Where day and month could be swapped, the file's own order tells which is which.
        orders.sort(key=lambda order: np.count_nonzero(np.abs(np.diff(order)) != 1))
        is_numbered = all(any(map(str.isdigit, label)) for label in labels)
        return orders or ([by_name, own, own[::-1]] if is_numbered else [own, own[::-1], by_name])

    def ranks(self) -> Ints:
        return np.argsort(self.orders()[0])

    def sums(self, arms: Ints, n_arms: int, values: Floats) -> Floats:
        sums = np.bincount(self.codes * n_arms + arms, values, len(self.labels) * n_arms)
        return np.asarray(sums, np.float64).reshape(-1, n_arms)

    def rates(self, table: RawTable, successes: Floats, pulls: Floats) -> Moments | None:
        """From sums by day and arm. Late successes would be set against the wrong day's trials."""
        if (successes > pulls).any():
            _ignore(table, self.column, "some successes belong to earlier days")
            return None
        return rate_moments(successes, pulls)

    def pooled(self, arms: Ints, n_arms: int, rows: Moments) -> Moments:
        return pooled(rows, self.codes * n_arms + arms, (len(self.labels), n_arms))


def filled_down(table: RawTable, column: Column) -> Column:
    """A date that is written once holds until the next. Dates that repeat are not of that kind."""
    has_gaps = column.text(0) and column.take(slice(100_000)).holds("").any()
    if not has_gaps or not column.cells[~(blanks := column.holds(""))].is_unique:
        return column
    filled = column.take(np.maximum.accumulate(np.where(blanks, 0, np.arange(len(blanks)))))
    table.columns = [filled if each.position == column.position else each for each in table.columns]
    table.notes.append(f"each {quoted(column.name)} holding until the next")
    return filled


def day_column(table: RawTable, roles: Roles, finds: bool) -> Column | None:
    """In a table of counts or means: the column named by `day=`, or the one that clearly is."""
    if roles.day or not finds:
        return roles.day and filled_down(table, roles.day)
    others = roles.others(table)
    for found in (
        *(_called(others, name) for name in (DAY, MOMENT, PERIOD)),
        list(filter(is_dates, others)),
    ):
        if varied := [each for each in found if len(each.distinct[0]) > 1]:
            # The first and the last date of a week group the rows alike.
            is_one = all(np.array_equal(each.distinct[1], varied[0].distinct[1]) for each in varied)
            return filled_down(table, varied[0]) if is_one else None
    return None


def days_of_rows(table: RawTable, column: Column, *, needed: bool) -> Days | None:
    """Days that are not `needed` are ignored, with a word, if some are missing."""
    table.refuse_spreadsheet_errors(column)
    if needed:
        table.refuse_empty_cells(column)
    elif column.holds("").any():
        _ignore(table, column, "some of its cells are empty")
        return None
    return Days(column, *column.distinct)


def days_of_log(table: RawTable, roles: Roles, finds: bool, n_arms: int) -> list[Days]:
    """Each column that may hold the day of assignment, the likeliest first, without its times."""
    if roles.day:
        found = [
            days_of_rows(
                table, without_times(filled_down(table, table.current(roles.day))), needed=True
            )
        ]
    else:
        others = roles.others(table) if finds else []
        dated = [each for each in others if is_dates(each) or _is_recent_unix_time(each)]
        ranked = _called(dated, ASSIGNED) or [
            *_called(others, DAY),
            *_called(dated, MOMENT),
            *dated,
            *([] if dated or _called(others, DAY) else _called(others, PERIOD)),
        ]
        found = [_days_if_shared(table, each) for each in dict.fromkeys(ranked)]
    return [days for days in found if days and days.fit(table, n_arms)]


def _days_if_shared(table: RawTable, column: Column) -> Days | None:
    column = without_times(filled_down(table, column))
    if column.cells.nunique() > len(table.rows) / 2:
        _ignore(table, column, "most days have one row")
        return None
    return days_of_rows(table, column, needed=False)


def _is_recent_unix_time(column: Column) -> bool:
    """Ids of ten digits would spread over decades, or over less than a day."""
    if not (day := unix_day(plain_numbers(column))):
        return False
    values = pd.to_numeric(column.cells, errors="coerce")
    span = values.max() - values.min()
    # Serial numbers leave no gaps, and times do.
    return bool(day <= span < 1000 * day and values.nunique() < span / 2)


def _called(columns: list[Column], name: re.Pattern[str]) -> list[Column]:
    return [column for column in columns if name.fullmatch(folded(column.name))]


def _ignore(table: RawTable, column: Column, why: str) -> None:
    table.left_out.append(f"the days in {quoted(column.name)} ({why})")
