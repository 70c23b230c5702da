"""One column of a table, before its cells are given a meaning."""

import datetime
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.words import natural_key
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    """What the header calls it, which may be nothing."""
    position: int
    """Counted from 1."""
    cells: "pd.Series[Any]"

    @property
    def name(self) -> str:
        return self.title or str(self.position)

    @property
    def typed(self) -> Floats | None:
        """The cells as numbers, if they came as numbers and need no parsing."""
        if self.cells.dtype.kind not in "biuf":
            return None
        return self.cells.to_numpy(dtype=np.float64, na_value=np.nan)

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """Each different text once, and every row's place among them.

        A long column has few different texts, so all work on text is done on these.
        """
        try:
            codes, values = pd.factorize(self.cells, use_na_sentinel=False)
        except TypeError:  # A DataFrame's cells may be lists.
            codes, values = pd.factorize(self.cells.map(text_of))
        places: dict[str, int] = {}
        merged = [places.setdefault(text_of(each), len(places)) for each in values.tolist()]
        codes = codes.astype(np.int64, copy=False)
        return list(places), codes if len(places) == len(merged) else np.array(merged)[codes]

    def ordered(self) -> tuple[tuple[str, ...], Ints]:
        """As `distinct`, in natural order."""
        texts, codes = self.distinct
        order = sorted(range(len(texts)), key=lambda place: natural_key(texts[place]))
        return tuple(texts[place] for place in order), np.argsort(order)[codes]

    def text(self, index: int) -> str:
        return text_of(self.cells.iloc[index])

    def holds(self, text: str) -> NDArray[np.bool_]:
        """Which rows hold this word, or with no word, which are empty."""
        if (numbers := self.typed) is not None:
            return np.zeros(len(numbers), bool) if text else np.isnan(numbers)
        texts, codes = self.distinct
        return (
            np.asarray(codes == texts.index(text)) if text in texts else np.zeros(len(codes), bool)
        )

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, cells=self.cells.iloc[rows])


def text_of(cell: Any) -> str:
    """A cell as its owner would write it, whichever program stored it."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\r\n", "\n").strip())
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
