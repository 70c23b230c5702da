"""Delimited text as columns, split by pandas at about its full speed."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.csv_files import EXACT_FLOATS
from bandit_gym.data.files.columns import Column, RawTable, if_a_note, text_of
from bandit_gym.data.files.header import Row, find_header
from bandit_gym.data.files.limits import refuse_large_table
from bandit_gym.data.files.names import counted, folded, quoted, some
from bandit_gym.data.files.numbers import parse_number
from bandit_gym.errors import InputError

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
HEAD_ROWS = 300
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
WHOLE_LINE = re.compile(r'"(?:[^"]|"")*"\s*')
MANY_VALUES = 100
PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+(e[-+]?\d+)?)?")


def _separator(text: str, expected: Collection[str]) -> str:
    """Of those that give a usual name, the one under which the rows are most alike."""
    sample = "".join(islice(filter(str.strip, _lines(text)), 50))[:20_000]
    marks = [mark for mark in SEPARATORS if mark in sample]
    marks = [mark for mark in marks if _sets_apart(expected, sample.splitlines(), mark)] or marks
    if len(marks) < 2:
        return (*marks, ",")[0]
    from clevercsv.consistency import ConsistencyDetector  # It takes longer to load than a table.
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, '"', "") for mark in marks]
    scores = ConsistencyDetector().compute_consistency_scores(sample, dialects)
    return str(max(dialects, key=lambda each: scores[each].Q or 0).delimiter)


def _sets_apart(names: Collection[str], lines: list[str], mark: str) -> bool:
    """Whether splitting a line at this mark gives one of the usual names of a column."""
    rows = (line.replace('"', "").split(mark) for line in lines if mark in line)
    return any(set(map(folded, cells)) & set(names) for cells in rows)


def _without_line_quotes(text: str, expected: Collection[str]) -> str:
    """Undo the quotes that a spreadsheet puts around lines which it took for one cell each."""
    lines = list(filter(WHOLE_LINE.fullmatch, islice(_lines(text), 20)))
    if not any(_sets_apart(expected, lines, mark) for mark in SEPARATORS):
        return text
    return re.sub(r'(?m)^"(.*)"[ \t]*(?=\r?$)', lambda line: line[1].replace('""', '"'), text)


def split_text(table: RawTable, text: str, expected: Collection[str]) -> None:
    """Fill the table with the rows under the header."""
    source, header = table.source, table.options.header
    if not table.is_sheet:
        text = _without_line_quotes(text, expected)
        table.separator = mark = table.options.separator or _separator(text, expected)
        table.notes.append(f"separated by {SEPARATORS.get(mark, repr(mark))}")
    rows = islice(_rows(table, _lines(text)), HEAD_ROWS + (header or 0))
    head = [[text_of(cell) for cell in row] for row in rows]
    if not any(map(any, head)):
        raise InputError(f"{source} is empty.")
    refuse_large_table(source, text.count("\n"), max(map(len, head)))
    header = find_header(source, head, expected) if header is None else header
    if header and not any(map(any, head[header - 1 : header])):
        raise InputError(f"{source}: header={header}, but row {header} is empty.")
    if not any(map(any, head[header:])):
        raise InputError(f"{source} has no rows under its header, row {header}.")
    titles = head[header - 1] if header else [""] * len(next(filter(any, head)))
    above = sum(map(any, head[: max(header - 1, 0)]))
    if above:
        table.left_out.append(f"{counted(above, 'row')} above the header, which is row {header}")
    body = text[_start_of_row(table, text, header) :].rstrip("\r\n").encode()
    width = max(len(titles), *map(len, head[header:]))
    try:
        frame = _read_rows(table, body, head[header:], width)
    except pd.errors.ParserError:
        width = _refuse_ragged(table, text, header, titles)
        try:
            frame = _read_rows(table, body, head[header:], width)
        except pd.errors.ParserError:
            raise table.error('a quote (") in its last row is never closed.') from None
    table.rows = np.arange(len(frame)) + header + 1
    table.has_multiline_cells = b'"' in body and body.count(b"\n") >= len(frame)

    def as_written(at: int) -> "pd.Series[Any]":
        return _parsed(table, body, dict.fromkeys(range(width), "object"), None, [at])[at]

    table.columns = [
        Column(title, at + 1, frame[at], partial(as_written, at)) for at, title in enumerate(titles)
    ]
    # pandas pads short rows in silence. Only then is the slow look at each row needed.
    full = sum(max(len(row) - 1, 0) for row in head[:header]) + len(frame) * (width - 1)
    last = table.columns[-1]
    ends_empty = (last.cells.isin([""]) if last.cells.dtype == object else last.holds("")).any()
    if width > len(titles) or (ends_empty and ('"' in text or text.count(table.separator) != full)):
        _refuse_ragged(table, text, header, titles)


def refuse_swallowed_rows(table: RawTable, width: int) -> None:
    """Two stray quotes make one cell of all the rows between them, with their separators."""
    mark = re.escape(table.separator)
    number_cell = re.compile(rf"{mark} ?-?[\d.]+({mark}|$)|^-?[\d.]+{mark}(?! )", re.MULTILINE)
    for column in (each for each in table.columns if each.typed is None):
        for text in column.distinct[0]:
            first, *later = (line.count(table.separator) for line in re.split(r"\n+", text))
            ends_row = first == width - column.position
            fills_rows = first + sum(later) == len(later) * (width - 1)
            if later and ends_row and fills_rows and number_cell.search(text):
                fault = f"runs over several rows, as after a stray quote: {quoted(text)}"
                raise table.cell_error(column, column.holds(text).argmax(), fault)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in LINE.finditer(text))


def _rows(table: RawTable, lines: Iterator[str]) -> Iterator[Row]:
    try:
        yield from csv.reader(lines, delimiter=table.separator, skipinitialspace=True)
    except csv.Error as error:
        fault = f"is no table, or has an unclosed quote ({error})"
        raise InputError(f"{table.source} {fault}.") from None


def _start_of_row(table: RawTable, text: str, index: int) -> int:
    """Where a row begins. Those above it may have line breaks in their cells."""
    lines = LINE.finditer(text)
    list(islice(_rows(table, (line[0] for line in lines)), index))
    return next(lines).start()


def _refuse_ragged(table: RawTable, text: str, header: int, titles: Row) -> int:
    """Refuse a row whose cells do not line up with the header's. Returns the longest length."""
    least = max((at for at, title in enumerate(titles, 1) if title), default=0)
    longest = most = len(titles)
    for number, row in enumerate(_rows(table, _lines(text)), 1):
        if number <= header or least <= len(row) <= most:
            continue
        longest = max(longest, len(row))
        extra = row if len(row) < least else row[most:]
        if "".join(extra).strip() and number not in table.options.drop_rows:
            raise table.error(
                f"row {number} has {counted(len(row), 'cell')}, but the "
                f"{'header' if header else 'first row'} has {most}: {some(row, most=6)}. Look for "
                f"a missing cell or quote{if_a_note(number, row)}. If cells are not separated by "
                f"{table.separator!r}, pass separator=."
            )
    return longest


def _read_rows(table: RawTable, body: bytes, head: list[Row], width: int) -> pd.DataFrame:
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
    table: RawTable,
    body: bytes,
    dtypes: dict[int, str | None],
    decimal: str | None,
    only: list[int] | None = None,
) -> pd.DataFrame:
    # pandas would turn the categories 007 and 12.000 into 7 and 12. A row of words stops that.
    words = table.separator.join("word" if each else "0" for each in dtypes.values())
    empty: dict[Any, list[str]] = {at: [""] for at, dtype in dtypes.items() if not dtype}
    frame: pd.DataFrame = pd.read_csv(
        io.BytesIO(f"{words}\n".encode() + body),
        sep=table.separator,
        decimal=decimal or ".",
        header=None,
        usecols=only,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        low_memory=False,
        dtype={at: dtype for at, dtype in dtypes.items() if dtype},
        na_values=empty,
        **EXACT_FLOATS,
    )
    return frame.iloc[1:]


def _decimal_mark(cells: set[str]) -> str | None:
    """The mark that plain numbers prove, "" for whole ones, or None if they need a closer look."""
    if not all(map(PLAIN.fullmatch, cells)):
        return None
    marks = {mark for mark in ".," if any(mark in cell for cell in cells)}
    if not marks:
        return ""
    proven = any(len(parse_number(cell)) == 1 for cell in cells)
    return marks.pop() if proven and len(marks) == 1 else None
