"""The rows under the header, split by pandas at about its full speed."""

import io
import re
from typing import Any

import pandas as pd

from bandit_gym.data.figures import readings
from bandit_gym.data.header import Row
from bandit_gym.data.table import Table

MANY_VALUES = 100
PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+(e[-+]?\d+)?)?")


def read_body(table: Table, body: str, head: list[Row], width: int) -> pd.DataFrame:
    """Cells as text, except in columns of many different plain numbers.

    Making a string of each of those would take most of the time, so pandas parses them. If one
    turns out to hold anything else further down, the body is read again as text.
    """
    samples = [{row[at] for row in head if at < len(row)} - {""} for at in range(width)]
    texts: dict[int, str | None] = {
        at: "object" if len(each) > MANY_VALUES else "category" for at, each in enumerate(samples)
    }
    marks = {at: _decimal_mark(each) for at, each in enumerate(samples) if len(each) > MANY_VALUES}
    decimal = table.decimal or next(filter(None, marks.values()), None)
    kinds = {at: "f" if mark else "i" for at, mark in marks.items() if mark in ("", decimal or "")}
    frame = _parsed(table, body, {at: None if at in kinds else texts[at] for at in texts}, decimal)
    if any(frame[at].dtype.kind != kind for at, kind in kinds.items()):
        return _parsed(table, body, texts, None)
    if "f" in kinds.values():
        table.decimal = decimal
    return frame


def _parsed(
    table: Table, body: str, dtypes: dict[int, str | None], decimal: str | None
) -> pd.DataFrame:
    # pandas would turn the categories 007 and 12.000 into 7 and 12. A row of words stops that.
    words = (table.separator or ",").join("word" if each else "0" for each in dtypes.values())
    options: dict[str, Any] = {
        "dtype": {at: dtype for at, dtype in dtypes.items() if dtype},
        "na_values": {at: [""] for at, dtype in dtypes.items() if not dtype},
    }
    frame: pd.DataFrame = pd.read_csv(
        io.BytesIO(f"{words}\n{body}".encode()),
        sep=table.separator,
        decimal=decimal or ".",
        header=None,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        low_memory=False,
        **options,
    )
    return frame.iloc[1:]


def _decimal_mark(cells: set[str]) -> str | None:
    """The mark that plain numbers prove, "" for whole ones, or None if they need a closer look."""
    if not all(map(PLAIN.fullmatch, cells)):
        return None
    marks = {mark for mark in ".," if any(mark in cell for cell in cells)}
    if not marks:
        return ""
    proven = any(len(readings(cell)) == 1 for cell in cells)
    return marks.pop() if proven and len(marks) == 1 else None
