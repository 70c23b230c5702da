"""Columns that label the rows, such as dates and ids, and are no arm or feature."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.column import Column
from bandit_gym.data.disguises import is_numeric_time, plain_numbers
from bandit_gym.data.figures import readings
from bandit_gym.data.table import Table
from bandit_gym.data.words import quoted
from bandit_gym.errors import InputError

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    r"(\d{1,4}([-/])\d{1,2}\2\d{1,4}|\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d?\.\d\d?|\d{4}-(\d\d|[QW]\d+)"
    rf"|(\d\d?[ -])?{MONTH}[ -](\d\d?,? )?\d{{2,4}}|\d\d?:\d\d(:\d\d)?)([ T,].*)?",
    re.IGNORECASE,
)
ID_NAME = re.compile(r"(?i:|#|id|idx|index|row|no\.?|nr\.?|unnamed: \d+|.*[ _.-]id)|.*[a-z]I[dD]")
TIME_NAME = re.compile(
    r"t|round|step|trial|period|time|timestamp|date|datum|hour|day|week|month|year|user",
    re.IGNORECASE,
)


def is_dates(column: Column) -> bool:
    # A handful of cells is enough, and an empty or mistyped one must not hide the rest.
    texts = [column.text(index) for index in range(min(len(column.cells), 20))]
    written = 2 * sum(bool(DATE.fullmatch(text)) for text in texts) > len(texts)
    return written or is_numeric_time(column)


def leave_out_labels(table: Table, candidates: list[Column], *, times: bool) -> list[Column]:
    """Leave dates and ids out of the table, and return the other candidates.

    An id has an id's name and never repeats; with `times`, so has 'round' or 'year'. A column
    with only the name, or that only counts the rows, is refused.
    """
    kept = [table.find("keep", name).position for name in table.layout.keep]
    others = []
    for column in candidates:
        if column.position in kept:
            others.append(column)
        elif is_dates(column):
            table.leave_out_column(column, "dates")
        elif _has_label_name(table, column, times):
            if not _is_id(column):
                sign = f"is called {quoted(column.title)}" if column.title else "has no name"
                raise doubtful_column(table, column, sign)
            table.leave_out_column(column, "row labels")
        elif column is table.columns[0] and _counts_rows(column, least=5):
            raise doubtful_column(table, column, "counts the rows")
        else:
            others.append(column)
    return others


def refuse_disguised(table: Table, signs: dict[Column, str]) -> None:
    kept = [table.find("keep", name) for name in table.layout.keep]
    for column, sign in signs.items():
        if column not in kept:
            raise doubtful_column(table, column, sign)


def doubtful_column(table: Table, column: Column, sign: str) -> InputError:
    name = column.title or column.position
    return table.error(
        f"column {column.position} {sign}, so it may not be data. "
        f"Leave it out with drop={name!r}, or keep it with keep={name!r}."
    )


def runs_backwards(column: Column) -> bool:
    """Whether these dates go from newest to oldest, be the day or the month first."""
    if is_numeric_time(column):
        steps = np.diff(plain_numbers(column))
        if len(steps):
            return bool((steps < 0).any() and not (steps > 0).any())
    texts = pd.Series([column.text(index) for index in range(min(len(column.cells), 200))])
    orders = [
        pd.to_datetime(texts, format="mixed", dayfirst=dayfirst, errors="coerce", utc=True)
        for dayfirst in (False, True)
    ]
    falls = any(dates.is_monotonic_decreasing for dates in orders)
    return falls and not any(dates.is_monotonic_increasing for dates in orders)


def _has_label_name(table: Table, column: Column, times: bool) -> bool:
    if table.layout.header == 0:
        return False
    # Tickers such as T and ID are capitals, and hold no whole numbers that rise.
    if len(column.title) <= 2 and column.title.isalpha() and not _is_id(column):
        return False
    return bool(ID_NAME.fullmatch(column.title) or (times and TIME_NAME.fullmatch(column.title)))


def _is_id(column: Column) -> bool:
    texts, codes = column.distinct
    if len(texts) < len(codes):
        return False
    return all(text.isdigit() or not readings(text) for text in texts[:200]) or _counts_rows(column)


def _counts_rows(column: Column, least: int = 2) -> bool:
    steps = np.diff(pd.to_numeric(column.cells.iloc[:200].astype(object), errors="coerce") * 1.0)
    return len(steps) + 1 >= least and bool((steps == 1).all())
