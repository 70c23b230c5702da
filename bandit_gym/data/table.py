"""A table's columns, with what a message needs to point at a cell."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_gym.data.column import Column, text_of
from bandit_gym.data.layout import Layout
from bandit_gym.data.words import counted, folded, quoted, some
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.protocol import Ints


@dataclass(eq=False)
class Table:
    source: str
    layout: Layout
    columns: list[Column]
    rows: Ints
    """Each row's number, as a spreadsheet shows it. A DataFrame's rows count from 0."""
    form: list[str] = field(default_factory=list)
    """How the file was saved, in a few phrases."""
    left_out: list[str] = field(default_factory=list)
    separator: str | None = None
    decimal: str | None = None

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

    def current(self, column: Column) -> Column:
        """The column without the rows that were left out since it was found."""
        return next(each for each in self.columns if each.position == column.position)

    def listing(self) -> str:
        return f"Its columns are {some([column.name for column in self.columns], most=40)}."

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

    def refuse_empty_cells(self, column: Column) -> None:
        for index in np.flatnonzero(column.holds(""))[:1]:
            raise self.cell_error(column, index, "is empty")

    def refuse_swallowed_rows(self, column: Column) -> None:
        """Two stray quotes make one cell of all the rows between them."""
        later = len(self.columns) - 1 - self.columns.index(column)
        if self.separator is None or not later:
            return
        end_of_row = re.compile(rf"({re.escape(self.separator)} ?[\d.]+){{{later}}}\n")
        for text in column.distinct[0]:
            if end_of_row.search(text):
                fault = f"runs over several rows, as after a stray quote: {quoted(text)}"
                raise self.cell_error(column, column.holds(text).argmax(), fault)

    def error(self, message: str) -> InputError:
        return InputError(f"{self.source}: {message}")

    def cell(self, column: Column, index: Any) -> str:
        return f"row {self.rows[index]}, column {quoted(column.name)}"

    def cell_error(self, column: Column, index: Any, fault: str, advice: str = "") -> InputError:
        return self.error(
            f"{self.cell(column, index)} {fault}. "
            f"Correct it, or leave the row out with drop_rows={self.rows[index]}{advice}."
        )

    def reading(self, *meaning: str) -> str:
        """How the table was read, for the user to check."""
        form = f" ({', '.join(self.form)})" if self.form else ""
        lines = [f"Read {counted(len(self.rows), 'row')} of {self.source}{form}.", *meaning]
        if self.left_out:
            lines.append(f"Left out: {'; '.join(self.left_out)}.")
        return "\n".join(lines)
