"""Columns of dates, however they are stored."""

import re
import warnings
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column
from bandit_gym.data.files.numbers import parse_number
from bandit_gym.protocol import Floats

SAMPLE = 200
TIMESTAMP_NAME = re.compile(
    r"ts?|when|day|epoch|unix.*|created|.*(time|stamp|date|datum)|(time|date).*|.*[ _](at|ts)",
    re.IGNORECASE,
)
TIME_OF_DAY = r"(^|[ T,]+)\d\d?:\d\d.*|(?<=^\d{8})T?\d{2,6}$|(?<=\d)T$"
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]|$)")
LEAP_YEAR = " 2000"


def is_dates(column: Column) -> bool:
    # A handful of cells is enough, and an empty or mistyped one must not hide the rest.
    texts = [text for text in column.head(SAMPLE) if text][:20]
    if 2 * sum(map(is_date, texts)) > len(texts):
        return True
    is_named, numbers = bool(TIMESTAMP_NAME.fullmatch(column.title)), plain_numbers(column)
    packed = [text for text in texts if len(text) >= 8 and text[:8].isdigit() and _is_packed(text)]
    # One or two amounts can spell a date by chance.
    if len(packed) > 0.8 * len(texts) and (is_named or len(packed) >= 10 or len(set(packed)) >= 3):
        return True
    return (is_named and bool(unix_day(numbers))) or _is_serial_dates(column, numbers, is_named)


@lru_cache(maxsize=1024)
def is_date(text: str) -> bool:
    """A date or a time in several parts. Without a year, it must name its month."""
    if parse_number(text) or not re.search(r"\d", text) or not re.search(r"\w[-/.:, ]+\w", text):
        return False
    is_yearless = re.fullmatch(r"[a-z]{3,}\W+\d\d?|\d\d?\W+[a-z]{3,}\.?", text, re.IGNORECASE)
    spellings = [re.sub(r"-W\d+$", "", text), *([text + LEAP_YEAR] if is_yearless else [])]
    return bool((_parsed(pd.Series(spellings)).dt.year >= 1900).any())


def plain_numbers(column: Column) -> Floats:
    """The first cells, or none if one is more than digits and a point: ids have no '$' or ','."""
    cells = pd.Series([text for text in column.head(SAMPLE) if text], dtype=object)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64)
    return values if np.isfinite(values).all() else values[:0]


def unix_day(values: Floats) -> float:
    """The length of a day, if these are Unix times from 1995 to 2039 in any unit. Otherwise 0."""
    units = (1, 1e3, 1e6, 1e9) if len(values) > 1 else ()
    return next(
        (86_400 * u for u in units if 8e8 <= values.min() / u <= values.max() / u < 2.2e9), 0
    )


def without_times(column: Column) -> Column:
    """Each time as its date, in its own time zone."""
    cells, numbers = column.cells, plain_numbers(column)
    if cells.dtype.kind == "M":
        # Without the zone first, since a day on which the clocks change may have no midnight.
        cells = cells.dt.tz_localize(None).dt.normalize()
    elif len(numbers) and (unix_day(numbers) or numbers.max() < 1e5):
        cells = pd.to_numeric(cells, errors="coerce") // (unix_day(numbers) or 1)
    else:
        is_text = cells.dtype != "category" and isinstance(cells.iloc[0], str)
        if is_text and all(map(ISO_TIME.match, column.head(20))):
            # The usual case, made quick: there may be millions of different times.
            cut = replace(column, cells=cells.str.slice(stop=11))
            column = cut if all(map(ISO_TIME.match, cut.distinct[0])) else column
        texts, codes = column.distinct
        places, days = pd.factorize(pd.Series(texts).str.replace(TIME_OF_DAY, "", regex=True))
        cells = pd.Series(pd.Categorical.from_codes(places[codes], days))
    return replace(column, cells=cells, as_written=None)


def possible_times(column: Column) -> list[Floats]:
    """The times as numbers, under each way to read all of them. Cells with no digit are skipped."""
    texts = pd.Series(column.head(len(column.cells)), dtype=object)
    texts = texts[texts.str.contains(r"\d")]
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.notna().all():
        return [numbers.to_numpy(np.float64)] if len(texts) else []
    is_yearless = texts.str.fullmatch(r"\D*\d\d?(\D+|[-/.]\d\d?\.?)?").all()
    # pandas settles the order of day and month cell by cell, but one order must fit them all.
    parts = texts.str.extract(r"^(\d\d?)[-/.](\d\d?)\b").dropna().astype(int)
    orders = [bool(at) for at in (0, 1) if (parts[at] <= 12).all()] if len(parts) else [False]
    dated = [_parsed(texts + LEAP_YEAR * bool(is_yearless), dayfirst=each) for each in orders]
    days = [each.dt.day_of_year if is_yearless else each.rank() for each in dated]
    months = [_parsed(texts, form).rank() for form in ("%b-%y", "%b %y")]
    ways = [np.asarray(each, np.float64) for each in days if each.notna().all()]
    ways = [_across_new_year(each) if is_yearless else each for each in ways]
    return ways + [np.asarray(each, np.float64) for each in months if each.notna().all()]


def _across_new_year(days: Floats) -> Floats:
    """Days of the year begin after their longest gap."""
    known = np.unique(days)
    return np.asarray((days - known[np.diff(known, prepend=known[-1] - 366).argmax()]) % 366)


def _parsed(
    texts: "pd.Series[Any]", form: str = "mixed", dayfirst: bool = False
) -> "pd.Series[Any]":
    with warnings.catch_warnings(action="ignore"):  # of words that it takes for time zones
        return pd.to_datetime(texts, format=form, dayfirst=dayfirst, errors="coerce", utc=True)


def _is_packed(text: str) -> bool:
    """As 20240105, with or without a time."""
    has_form = re.fullmatch(r"(19|20)\d{6}(T?([01]\d|2[0-3])([0-5]\d){0,2})?", text)
    return bool(has_form) and is_date(f"{text[:4]}-{text[4:6]}-{text[6:8]}")


def _is_serial_dates(column: Column, first: Floats, is_named: bool) -> bool:
    """A spreadsheet's days since 1900. Without a date's name, they must be recent and in a run."""
    low, high = (32_874, 58_440) if is_named else (42_005, 49_400)
    if not len(first) or first.min() < low or first.max() > high:
        return False
    days = np.unique(pd.to_numeric(column.cells.astype(object), errors="coerce").dropna() // 1)
    is_run = len(days) > 1 and np.median(np.diff(days)) in (1, 7) and np.ptp(days) < 1000
    return bool(is_named or is_run)
