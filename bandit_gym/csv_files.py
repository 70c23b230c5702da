"""CSV files in which users' text stays text, and a float keeps its last digit."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from bandit_gym.files import drafted

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
NEEDS_APOSTROPHE = re.compile(r"(?!-\d+(\.\d+)?\Z)[=+\-@\t\r']")
# For `pandas.read_csv`, which is exact by default from 3.1 on, and then warns of this option.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
EXACT_FLOATS: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}
ROWS_AT_ONCE = 20_000


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    def guard(text: object) -> object:
        return f"'{text}" if isinstance(text, str) and NEEDS_APOSTROPHE.match(text) else text

    with drafted(path) as file:
        for start in range(0, max(len(frame), 1), ROWS_AT_ONCE):
            rows = frame.iloc[start : start + ROWS_AT_ONCE]
            guarded = {
                str(name): column.map({text: guard(text) for text in column.unique()})
                for name, column in rows.select_dtypes(exclude=["number", "bool"]).items()
            }
            # With the CSV standard's CRLF line ends, a lone CR in a name gets its quotes.
            rows.assign(**guarded).to_csv(
                file, header=not start, index=False, lineterminator="\r\n"
            )
