"""Dates and ids: columns that tell the rows apart, and are no arm or feature."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import SAMPLE, is_dates, plain_numbers, unix_day
from bandit_gym.data.files.names import quoted
from bandit_gym.data.files.numbers import parse_number
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats

ID_NAME = re.compile(r"(?i:|#|id|idx|index|row|no\.?|nr\.?|unnamed: \d+|.*[ _.-]id)|.*[a-z]I[dD]")
TIME_NAME = re.compile(
    r"t|round|step|trial|period|time|timestamp|date|datum|hour|day|week|month|year|user",
    re.IGNORECASE,
)
ENTITY_NAME = re.compile(
    r"(customer|client|user|visitor|account|member|order|session|invoice|patient)"
    r"([ _]?(no\.?|nr\.?|number|key))?",
    re.IGNORECASE,
)


def leave_out_indexes(table: RawTable, candidates: list[Column], *, times: bool) -> list[Column]:
    """Leave dates and ids out of the table, and return the other candidates.

    An id has an id's name and never repeats; with `times`, so has 'round' or 'year'. A column
    with only the name, or that only counts the rows, is refused.
    """
    kept, others = table.kept(), []
    for column in candidates:
        if column in kept:
            others.append(column)
        elif is_dates(column):
            table.leave_out_column(column, "dates")
        elif _has_index_name(table, column, times):
            if not _is_id(column):
                sign = f"is called {quoted(column.title)}" if column.title else "has no name"
                raise ambiguous_column(table, column, sign)
            table.leave_out_column(column, "row labels")
        elif column is table.columns[0] and _counts_rows(column, least=5):
            raise ambiguous_column(table, column, "counts the rows")
        else:
            others.append(column)
    return others


def refuse_indexes_among_arms(table: RawTable, arms: list[Column], *, prices: bool) -> None:
    """Refuse a column whose numbers look like times or ids, and unlike the other arms'."""
    kept = table.kept()
    signs = {each: sign for each in arms if (sign := _sign_in_arm(each, prices))}
    if not signs:
        return
    largest = max((_size(each) for each in arms if each not in signs), default=0.0)
    for column, sign in signs.items():
        # Arms are rivals, so a real one is seldom ten times the size of all the rest.
        stands_out = ENTITY_NAME.fullmatch(column.title) or 0 < 10 * largest < _size(column)
        if stands_out and column not in kept:
            raise ambiguous_column(table, column, sign)


def refuse_indexes_among_features(table: RawTable, features: list[Column]) -> None:
    """Features come in every size, so here a column of times or ids must tell on its own."""
    kept = table.kept()
    for column in (each for each in features if each not in kept):
        values = plain_numbers(column)
        if unix_day(values) and _is_sorted(values):
            raise ambiguous_column(table, column, "looks like Unix times")
        if _is_serial(values) and len(column.distinct[0]) == len(column.cells):
            one_width = values.min() >= 10_000 and np.ptp(np.floor(np.log10(values))) == 0
            # In a few rows, amounts too are all different.
            enough = len(values) >= 20 or column.position == 1
            if (one_width and enough) or ENTITY_NAME.fullmatch(column.title):
                raise ambiguous_column(table, column, "looks like ids")


def ambiguous_column(table: RawTable, column: Column, sign: str) -> InputError:
    name = column.title or column.position
    return table.error(
        f"column {column.position} {sign}, so it may not be data. "
        f"Leave it out with drop={name!r}, or keep it with keep={name!r}."
    )


def _has_index_name(table: RawTable, column: Column, times: bool) -> bool:
    if table.options.header == 0:
        return False
    # Tickers such as T and ID are capitals, and hold no whole numbers that rise.
    if len(column.title) <= 2 and column.title.isalpha() and not _is_id(column):
        return False
    return bool(ID_NAME.fullmatch(column.title) or (times and TIME_NAME.fullmatch(column.title)))


def _is_id(column: Column) -> bool:
    texts, codes = column.distinct
    if len(texts) < len(codes):
        return False
    whole_or_words = all(text.isdigit() or not parse_number(text) for text in texts[:SAMPLE])
    return whole_or_words or _counts_rows(column)


def _counts_rows(column: Column, least: int = 2) -> bool:
    steps = np.diff(pd.to_numeric(column.cells.iloc[:SAMPLE].astype(object), errors="coerce") * 1.0)
    return len(steps) + 1 >= least and bool((steps == 1).all())


def _sign_in_arm(column: Column, prices: bool) -> str | None:
    values = plain_numbers(column)
    if unix_day(values) and _is_sorted(values):
        return "looks like Unix times"
    if not _is_serial(values):
        return None
    # Prices come in every size, but each is near the one before it.
    if prices and not ENTITY_NAME.fullmatch(column.title):
        return "looks like ids" if np.median(np.abs(np.diff(np.log(values)))) > 0.2 else None
    return "looks like ids"


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return len(values) > 2 and bool((steps > 0).any() != (steps < 0).any())


def _is_serial(values: Floats) -> bool:
    """Whether they are long whole numbers that mostly differ, and are not rounded amounts."""
    if len(values) < 3 or values.min() < 1 or np.median(values) < 1000 or (values % 1).any():
        return False
    return 2 * len(np.unique(values)) > len(values) and bool((values % 10).any())


def _size(column: Column) -> float:
    parsed = filter(None, map(parse_number, column.head(SAMPLE)))
    cells = [min(map(abs, each.values())) for each in parsed]
    return float(np.mean(cells)) if cells else 0.0
