"""Delimited text as a table."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice

import clevercsv
import numpy as np
import pandas as pd

from bandit_gym.data.body import read_body
from bandit_gym.data.column import Column, text_of
from bandit_gym.data.header import Row, find_header
from bandit_gym.data.layout import Layout
from bandit_gym.data.limits import refuse_large_table
from bandit_gym.data.table import Table
from bandit_gym.data.words import counted, some
from bandit_gym.errors import InputError

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
HEAD_ROWS = 300
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def find_separator(text: str) -> str:
    lines = (line[0] for line in LINE.finditer(text))
    sample = "".join(islice(filter(str.strip, lines), 50))[:20_000]
    # Quoted cells and apostrophes say nothing of the separator, and can mislead its detection.
    sample = re.sub(r"""(?<![^,;\t|\r\n])"(?:[^"]|"")*"|'""", "x", sample)
    dialect = clevercsv.Detector().detect(sample, delimiters=list(SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def split_text(
    source: str, text: str, separator: str, layout: Layout, expected: Collection[str]
) -> Table:
    """The rows under the header."""
    rows = islice(_rows(source, text, separator), HEAD_ROWS + (layout.header or 0))
    head = [[text_of(cell) for cell in row] for row in rows]
    if not any(map(any, head)):
        raise InputError(f"{source} is empty.")
    refuse_large_table(source, text.count("\n"), max(map(len, head)))
    header = find_header(source, head, expected) if layout.header is None else layout.header
    if header and not any(map(any, head[header - 1 : header])):
        raise InputError(f"{source}: header={header}, but row {header} is empty.")
    if not any(map(any, head[header:])):
        raise InputError(f"{source} has no rows under its header, row {header}.")
    titles = head[header - 1] if header else [""] * len(next(filter(any, head)))
    table = Table(source, layout, [], np.arange(0), separator=separator, decimal=layout.decimal)
    above = sum(map(any, head[: max(header - 1, 0)]))
    if above:
        table.left_out.append(f"{counted(above, 'row')} above the header, which is row {header}")
    body = text[_start_of_row(text, separator, header) :].rstrip("\r\n")
    width = max(len(titles), *map(len, head[header:]))
    try:
        frame = read_body(table, body, head[header:], width)
    except pd.errors.ParserError:
        width = _refuse_ragged(table, text, header, titles)
        try:
            frame = read_body(table, body, head[header:], width)
        except pd.errors.ParserError:
            raise table.error('a quote (") in its last row is never closed.') from None
    table.rows = np.arange(len(frame)) + header + 1
    table.columns = [Column(title, at + 1, frame[at]) for at, title in enumerate(titles)]
    # pandas pads short rows in silence. Only then is the slow look at each row needed.
    full = sum(max(len(row) - 1, 0) for row in head[:header]) + len(frame) * (width - 1)
    last = table.columns[-1]
    ends_empty = (last.cells.isin([""]) if last.cells.dtype == object else last.holds("")).any()
    if width > len(titles) or (ends_empty and ('"' in text or text.count(separator) != full)):
        _refuse_ragged(table, text, header, titles)
    return table


def _rows(source: str, text: str, separator: str) -> Iterator[Row]:
    lines = (line[0] for line in LINE.finditer(text))
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{source} is no table, or has an unclosed quote ({error}).") from None


def _start_of_row(text: str, separator: str, index: int) -> int:
    """Where a row begins. Those above it may have line breaks in their cells."""
    lines = LINE.finditer(text)
    reader = csv.reader((line[0] for line in lines), delimiter=separator, skipinitialspace=True)
    list(islice(reader, index))
    return next(lines).start()


def _refuse_ragged(table: Table, text: str, header: int, titles: Row) -> int:
    """Refuse a row whose cells do not line up with the header's. Returns the longest length."""
    least = max((at for at, title in enumerate(titles, 1) if title), default=0)
    longest = most = len(titles)
    for number, row in enumerate(_rows(table.source, text, table.separator or ","), 1):
        if number <= header or least <= len(row) <= most:
            continue
        longest = max(longest, len(row))
        stray = row if len(row) < least else row[most:]
        if "".join(stray).strip() and number not in table.layout.drop_rows:
            raise table.error(
                f"row {number} has {counted(len(row), 'cell')}, but the "
                f"{'header' if header else 'first row'} has {most}: {some(row, most=6)}. Look for "
                f"a missing cell or quote, or leave the row out with drop_rows={number}. If "
                f"cells are not separated by {table.separator!r}, pass separator=."
            )
    return longest
