"""A table's columns before they are given a meaning, and messages that point at a cell."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.names import counted, folded, natural_key, quoted, some
from bandit_gym.data.files.options import ReadOptions
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.protocol import Floats, Ints

NOT_CALCULATED = "#NOT_CALCULATED"
# The usual ones as English, German, French and Spanish spreadsheets write them.
SPREADSHEET_ERROR = re.compile(
    r"#¡?(DIV/0|REF|VALUE|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|ZAHL|VALEUR|NOMBRE|VALOR)!"
    rf"|#(N/A|N/D|NV|NAME\?|NOM\?|¿NOMBRE\?)|Err:5\d\d|{NOT_CALCULATED}"
)


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    """What the header calls it, which may be nothing."""
    position: int
    """Counted from 1."""
    cells: "pd.Series[Any]"
    as_written: "Callable[[], pd.Series[Any]] | None" = None
    """Reads the file's column again, as text."""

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
        if self.as_written and self.cells.dtype.kind in "if":
            # Parsing makes one number of the names 7 and 007, or 1.1 and 1.10.
            written = replace(self, cells=self.as_written().loc[self.cells.index]).distinct
            if len(written[0]) > len(values):
                return written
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

    def head(self, most: int) -> list[str]:
        return [text_of(cell) for cell in self.cells.iloc[:most].tolist()]

    def holds(self, text: str) -> NDArray[np.bool_]:
        """Which rows hold this word, or with no word, which are empty."""
        if (numbers := self.typed) is not None:
            return np.zeros(len(numbers), bool) if text else np.isnan(numbers)
        texts, codes = self.distinct
        return np.asarray(codes == (texts.index(text) if text in texts else -1))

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


def if_a_note(number: int, cells: list[str]) -> str:
    """Advice to leave a row out, but only if it is a line of prose, which holds no results."""
    filled = [cell for cell in cells if cell.strip()]
    is_note = (
        len(filled) == 1 and re.search(r"[^\W\d]\W* \S+ ", filled[0]) and "\n" not in filled[0]
    )
    return f", or if the row is only a note, pass drop_rows={number}" if is_note else ""


@dataclass(eq=False)
class RawTable:
    source: str
    options: ReadOptions
    columns: list[Column] = field(default_factory=list)
    rows: Ints = field(default_factory=lambda: np.arange(0))
    """Each row's number, as a spreadsheet shows it. A DataFrame's rows count from 0."""
    notes: list[str] = field(default_factory=list)
    """How the file was saved, in a few phrases."""
    left_out: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why no verdict can rest on it. Each names the cause, and what would settle it."""
    separator: str = ""
    """Empty for a DataFrame."""
    is_sheet: bool = False
    decimal: str | None = None
    has_multiline_cells: bool = False
    can_drop_rows: bool = True
    """Whether the user's `drop_rows` is about this table."""
    stored: dict[str, float] = field(default_factory=dict)
    """By their text, the cells that were numbers in a workbook or among a DataFrame's text."""

    def find(self, argument: str, wanted: object) -> Column:
        """The column that an argument gives, by its name or its position."""
        name = text_of(wanted)
        found = (
            [column for column in self.columns if column.name == name]
            or self.named({folded(name)})
            or [column for column in self.columns if str(column.position) == name]
        )
        if len(found) > 1:
            raise self.error(
                f"columns {found[0].position} and {found[1].position} are both called "
                f"{quoted(name)}. Give one by its number, as in {argument}={found[0].position}."
            )
        if not found:
            nearest = did_you_mean(name, [column.name for column in self.columns])
            raise self.error(f"{argument}={wanted!r} names no column{nearest} {self.listing()}")
        return found[0]

    def named(self, names: Collection[str]) -> list[Column]:
        """The columns whose folded name is one of these."""
        return [column for column in self.columns if folded(column.name) in names]

    def kept(self) -> list[Column]:
        """The columns that the user vouches for with `keep`."""
        return [self.find("keep", name) for name in self.options.keep]

    def current(self, column: Column) -> Column:
        """The column without the rows that were left out since it was found."""
        return next(each for each in self.columns if each.position == column.position)

    def listing(self) -> str:
        names = [column.name for column in self.columns]
        may_be_split = self.separator and not self.is_sheet and re.search("[,;|\t]", "".join(names))
        hint = " If those are split wrongly, pass separator=." if may_be_split else ""
        return f"Its columns are {some(names, most=40)}.{hint}"

    def leave_out_column(self, column: Column, why: str) -> None:
        self.columns = [each for each in self.columns if each.position != column.position]
        self.left_out.append(f"column {quoted(column.name)} ({why})")

    def leave_out_rows(self, indices: NDArray[Any], kind: str) -> None:
        if len(indices) == 0:
            return
        one = f"{kind} {self.rows[indices[0]]}"
        self.left_out.append(one if len(indices) == 1 else counted(len(indices), kind))
        others = np.delete(np.arange(len(self.rows)), indices)
        self.rows, self.columns = self.rows[others], [each.take(others) for each in self.columns]

    def refuse_spreadsheet_errors(self, column: Column, advice: str = "") -> None:
        for text in filter(SPREADSHEET_ERROR.fullmatch, column.distinct[0]):
            fault = f"holds the spreadsheet error {text!r}"
            if text == NOT_CALCULATED:
                fault = "holds a formula that was saved without its value"
            raise self.cell_error(column, column.holds(text).argmax(), fault, advice)

    def refuse_empty_cells(self, column: Column) -> None:
        for index in np.flatnonzero(column.holds(""))[:1]:
            raise self.cell_error(column, index, "is empty")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.source}: {message}")

    def cell(self, column: Column, index: Any) -> str:
        place = f"row {self.rows[index]}, column {quoted(column.name)}"
        if not self.is_sheet:
            return place
        from openpyxl.utils import get_column_letter

        return f"cell {get_column_letter(column.position)}{self.rows[index]} in {place}"

    def cell_error(self, column: Column, index: Any, fault: str, advice: str = "") -> InputError:
        note = if_a_note(self.rows[index], [each.text(index) for each in self.columns])
        way_out = note * (self.can_drop_rows and len(self.columns) > 1)
        return self.error(f"{self.cell(column, index)} {fault}. Correct it{way_out}{advice}.")

    def reading(self, *meaning: str) -> str:
        """How the table was read, for the user to check."""
        notes = f" ({', '.join(self.notes)})" if self.notes else ""
        lines = [f"Read {counted(len(self.rows), 'row')} of {self.source}{notes}.", *meaning]
        if self.left_out:
            lines.append(f"Left out: {'; '.join(self.left_out)}.")
        return "\n".join(lines)
