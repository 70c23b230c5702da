"""Columns as numbers, under one decimal mark."""

from collections.abc import Sequence

import numpy as np

from bandit_gym.data.column import Column
from bandit_gym.data.figures import readings_or_answer
from bandit_gym.data.table import Table
from bandit_gym.data.words import quoted
from bandit_gym.protocol import Floats

MOST_TRIALS = 1e12
LARGEST = 1e100  # So that squares and sums stay finite.
Readings = dict[Column, list[dict[str, float]]]


def numbers(
    table: Table, columns: Sequence[Column], *, counts: bool = False, advice: str = ""
) -> Floats:
    """A matrix with these columns. `advice` ends a message on a cell; `{name}` is its column."""
    read = {
        column: [readings_or_answer(text) for text in column.distinct[0]]
        for column in columns
        if column.typed is None
    }
    mark = table.decimal or _proven_mark(table, read) or _likely_mark(table, read, counts)
    if mark == "," and "decimal commas" not in table.form:
        table.form.append("decimal commas")
    matrix = np.empty((len(table.rows), len(columns)))
    for place, column in enumerate(columns):
        values = column.typed
        if values is None:
            values = np.array([each.get(mark, np.nan) for each in read[column]])[column.distinct[1]]
        wrong = ~(np.abs(values) <= LARGEST)
        if counts and not wrong.any():
            wrong = (values < 0) | (values != np.floor(values)) | (values > MOST_TRIALS)
        if wrong.any():
            index = int(wrong.argmax())
            fault = _fault(column.text(index), mark, counts)
            raise table.cell_error(column, index, fault, advice.format(name=repr(column.name)))
        matrix[:, place] = values + 0.0  # Turns -0 into 0.
    return matrix


def _fault(text: str, mark: str, counts: bool) -> str:
    if not text:
        return "is empty"
    values = readings_or_answer(text)
    if values and mark not in values:
        return f"holds {quoted(text)}, which is not a number with decimal={mark!r}"
    if not counts and values:
        return f"holds {quoted(text)}, which is past the limit of {LARGEST:.0e}"
    wanted = f"a count (a whole number from 0 to {MOST_TRIALS:.0e})" if counts else "a number"
    return f"holds {quoted(text)}, which is not {wanted}"


def _proven_mark(table: Table, read: Readings) -> str | None:
    """The decimal mark, if some cell can be read only one way."""
    proofs: dict[str, tuple[Column, int]] = {}
    for column, cells in read.items():
        for code, values in enumerate(cells):
            if len(values) == 1:
                proofs.setdefault(next(iter(values)), (column, code))
    if len(proofs) > 1:
        raise table.error(
            f"{_pointed_at(table, *proofs['.'])}, but {_pointed_at(table, *proofs[','])}. "
            "Write all numbers with the same decimal mark."
        )
    return next(iter(proofs), None)


def _likely_mark(table: Table, read: Readings, counts: bool) -> str:
    """A point, unless a cell such as 12.000 may well have been meant the other way."""
    for column, cells in read.items():
        texts = column.distinct[0]
        some_unmarked = any(text.isdigit() for text in texts)
        for code, (text, values) in enumerate(zip(texts, cells, strict=True)):
            if len(set(values.values())) < 2:
                continue
            if "," in text:
                safe = counts or table.separator == ","
            else:
                round_thousand = ".000" in text and some_unmarked
                safe = not (counts or round_thousand or table.separator == ";")
            if not safe:
                raise table.error(
                    f"{_pointed_at(table, column, code)}, which is {values['.']:g} with "
                    f"decimal='.' and {values[',']:g} with decimal=','. Pass one of the two."
                )
    return "."


def _pointed_at(table: Table, column: Column, code: int) -> str:
    texts, codes = column.distinct
    return f"{table.cell(column, np.argmax(codes == code))} holds {quoted(texts[code])}"
