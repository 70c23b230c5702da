"""Times and ids that are written as plain numbers, told from data by their values."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.column import Column, text_of
from bandit_gym.data.figures import readings
from bandit_gym.protocol import Floats

SAMPLE = 200
PACKED_DATE = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(T?([01]\d|2[0-3])([0-5]\d){0,2})?"
)
CLOCK_NAME = re.compile(
    r"ts?|when|epoch|unix.*|created|.*(time|stamp|date|datum)|(time|date).*|.*[ _](at|ts)",
    re.IGNORECASE,
)
OWNER_NAME = re.compile(
    r"(customer|client|user|visitor|account|member|order|session|invoice|patient)"
    r"([ _]?(no\.?|nr\.?|number|key))?",
    re.IGNORECASE,
)
# Seconds from 1995 to 2039, and the same in milli-, micro- and nanoseconds.
UNIX_SPANS = [(8e8 * unit, 2.2e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]


def is_numeric_time(column: Column) -> bool:
    """Whether it surely holds dates such as 20240105, or Unix times."""
    named = bool(CLOCK_NAME.fullmatch(column.title))
    texts = _texts(column, 20)
    packed = list(filter(PACKED_DATE.fullmatch, texts))
    # One or two amounts can spell a date by chance.
    if len(packed) > 0.8 * len(texts) and (named or len(set(packed)) >= 3):
        return True
    return named and _is_unix(plain_numbers(column))


def disguised_arms(columns: list[Column], *, prices: bool) -> dict[Column, str]:
    """The columns that look like times or ids and unlike the other arms, each with its sign."""
    signs = {each: sign for each in columns if (sign := _sign_in_arm(each, prices))}
    if not signs:
        return {}
    sizes = [_size(each) for each in columns if each not in signs]
    largest = max(sizes, default=0.0)
    # Arms are rivals, so a real one is seldom ten times the size of all the rest.
    return {
        column: sign
        for column, sign in signs.items()
        if OWNER_NAME.fullmatch(column.title) or 0 < 10 * largest < _size(column)
    }


def disguised_features(columns: list[Column]) -> dict[Column, str]:
    """As `disguised_arms`. Features come in every size, so the column must tell on its own."""
    signs = {}
    for column in columns:
        values = plain_numbers(column)
        if _is_unix(values) and _is_sorted(values):
            signs[column] = "looks like Unix times"
        elif _is_serial(values) and len(column.distinct[0]) == len(column.cells):
            one_width = values.min() >= 10_000 and np.ptp(np.floor(np.log10(values))) == 0
            # In a few rows, amounts too are all different.
            enough = len(values) >= 20 or column.position == 1
            if (one_width and enough) or OWNER_NAME.fullmatch(column.title):
                signs[column] = "looks like ids"
    return signs


def plain_numbers(column: Column) -> Floats:
    """The first cells, or none if one is more than digits and a point: ids have no '$' or ','."""
    cells = pd.Series([text for text in _texts(column, SAMPLE) if text], dtype=object)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64)
    return values if np.isfinite(values).all() else values[:0]


def _sign_in_arm(column: Column, prices: bool) -> str | None:
    values = plain_numbers(column)
    if _is_unix(values) and _is_sorted(values):
        return "looks like Unix times"
    if not _is_serial(values):
        return None
    # Prices come in every size, but each is near the one before it.
    if prices and not OWNER_NAME.fullmatch(column.title):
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
    cells = [min(map(abs, each.values())) for each in map(readings, _texts(column, SAMPLE)) if each]
    return float(np.mean(cells)) if cells else 0.0


def _texts(column: Column, most: int) -> list[str]:
    return [text_of(cell) for cell in column.cells.iloc[:most].tolist()]
