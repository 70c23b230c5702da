"""Dates and ids: columns that tell the rows apart, and are no arm or feature."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.data.files.numbers import parse_number
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats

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
SAMPLE = 200
PACKED_DATE = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(T?([01]\d|2[0-3])([0-5]\d){0,2})?"
)
TIMESTAMP_NAME = re.compile(
    r"ts?|when|epoch|unix.*|created|.*(time|stamp|date|datum)|(time|date).*|.*[ _](at|ts)",
    re.IGNORECASE,
)
ENTITY_NAME = re.compile(
    r"(customer|client|user|visitor|account|member|order|session|invoice|patient)"
    r"([ _]?(no\.?|nr\.?|number|key))?",
    re.IGNORECASE,
)
# Seconds from 1995 to 2039, and the same in milli-, micro- and nanoseconds.
UNIX_SPANS = [(8e8 * unit, 2.2e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]


def is_dates(column: Column) -> bool:
    # A handful of cells is enough, and an empty or mistyped one must not hide the rest.
    texts = column.head(20)
    return 2 * len(list(filter(DATE.fullmatch, texts))) > len(texts) or _is_numeric_time(column)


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
        values = _plain_numbers(column)
        if _is_unix(values) and _is_sorted(values):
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


def _is_numeric_time(column: Column) -> bool:
    """Whether it surely holds dates such as 20240105, or Unix times."""
    named = bool(TIMESTAMP_NAME.fullmatch(column.title))
    texts = column.head(20)
    packed = list(filter(PACKED_DATE.fullmatch, texts))
    # One or two amounts can spell a date by chance.
    if len(packed) > 0.8 * len(texts) and (named or len(set(packed)) >= 3):
        return True
    return named and _is_unix(_plain_numbers(column))


def _plain_numbers(column: Column) -> Floats:
    """The first cells, or none if one is more than digits and a point: ids have no '$' or ','."""
    cells = pd.Series([text for text in column.head(SAMPLE) if text], dtype=object)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64)
    return values if np.isfinite(values).all() else values[:0]


def _sign_in_arm(column: Column, prices: bool) -> str | None:
    values = _plain_numbers(column)
    if _is_unix(values) and _is_sorted(values):
        return "looks like Unix times"
    if not _is_serial(values):
        return None
    # Prices come in every size, but each is near the one before it.
    if prices and not ENTITY_NAME.fullmatch(column.title):
        return "looks like ids" if np.median(np.abs(np.diff(np.log(values)))) > 0.2 else None
    return "looks like ids"


def _is_unix(values: Floats) -> bool:
    return len(values) > 1 and any(
        low <= values.min() and values.max() < high for low, high in UNIX_SPANS
    )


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
