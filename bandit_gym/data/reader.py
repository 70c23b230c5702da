"""The one way in: a path or a DataFrame as a table with no empty rows or columns."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_gym.data.column import Column, text_of
from bandit_gym.data.delimited import SEPARATORS, find_separator, split_text
from bandit_gym.data.figures import readings
from bandit_gym.data.files import WORKBOOK_STARTS, decoded, file_bytes, sheet_as_csv
from bandit_gym.data.layout import Layout
from bandit_gym.data.limits import refuse_large_table
from bandit_gym.data.table import Table
from bandit_gym.data.words import folded
from bandit_gym.errors import InputError
from bandit_gym.protocol import Ints


def read_table(data: object, layout: Layout, expected: Iterable[object] = ()) -> Table:
    """`expected` holds likely column names, which help to find the header."""
    if isinstance(data, pd.DataFrame):
        table = _from_frame(data, layout)
    elif isinstance(data, str | os.PathLike):
        names = {folded(text_of(name)) for name in expected} - {""}
        table = _from_file(Path(data), layout, names)
    else:
        raise InputError(f"data must be a path or a DataFrame; got {type(data).__name__}")
    for row in np.setdiff1d(layout.drop_rows, table.rows) if layout.drop_rows else ():
        raise table.error(
            f"drop_rows has {row}, but the data is in rows {table.rows[0]} to {table.rows[-1]}."
        )
    table.leave_out_rows(np.flatnonzero(np.isin(table.rows, layout.drop_rows)), "dropped row")
    table.leave_out_rows(_rows_holding(table, lambda column: ""), "empty row")
    for column in table.columns:
        if len(table.rows) and not column.text(0) and column.holds("").all():
            table.leave_out_column(column, "empty")
    # Under a header of numbers, an equal row may well be data.
    if table.separator and len(table.rows) and not any(readings(c.title) for c in table.columns):
        table.leave_out_rows(_rows_holding(table, lambda each: each.title), "repeated header row")
    for wanted in layout.drop:
        table.leave_out_column(table.find("drop", wanted), "dropped")
    if not len(table.rows) or not table.columns:
        raise table.error("no data is left to read.")
    return table


def _from_file(path: Path, layout: Layout, expected: set[str]) -> Table:
    content = file_bytes(path)
    if content.startswith(WORKBOOK_STARTS):
        text, sheet = sheet_as_csv(path.name, content, layout)
        separator, form = ",", [f"sheet {sheet!r}"]
    else:
        text, encoding = decoded(path.name, content, layout.encoding)
        separator = layout.separator or find_separator(text)
        form = [encoding, f"separated by {SEPARATORS.get(separator, repr(separator))}"]
    table = split_text(path.name, text, separator, layout, expected)
    table.form = form
    return table


def _from_frame(frame: pd.DataFrame, layout: Layout) -> Table:
    source = "the DataFrame"
    if frame.empty:
        raise InputError(f"{source} is empty.")
    refuse_large_table(source, *frame.shape)
    # An index that says something, as after `groupby`, is a column like the others.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        Column(re.sub(r"^Unnamed: \d+$", "", text_of(title)), position, cells)
        for position, (title, cells) in enumerate(frame.items(), 1)
    ]
    return Table(source, layout, columns, np.arange(len(frame)), decimal=layout.decimal)


def _rows_holding(table: Table, text: Callable[[Column], str]) -> Ints:
    """The rows in which every column holds its given text."""
    # A column that is quick to search goes first: it nearly always settles the matter.
    first, *others = sorted(table.columns, key=lambda column: column.cells.dtype == object)
    indices = np.flatnonzero(first.holds(text(first)))
    for column in others:
        if len(indices):
            indices = indices[column.take(indices).holds(text(column))]
    return indices
