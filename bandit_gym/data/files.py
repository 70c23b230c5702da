"""A file's bytes as delimited text."""

import csv
import io
from functools import partial
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from bandit_gym.data.column import text_of
from bandit_gym.data.layout import Layout
from bandit_gym.data.limits import refuse_large_table, refuse_past_limit
from bandit_gym.data.words import quoted, some
from bandit_gym.errors import InputError, did_you_mean

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A few accents are too little to tell code pages apart, so only the usual ones are tried.
USUAL_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def file_bytes(path: Path) -> bytes:
    try:
        path = path.expanduser() if path.parts[:1] == ("~",) else path
        if path.is_dir():
            raise InputError(f"{path} is a folder; give a CSV, TSV or xlsx file in it.")
        if not path.exists():
            nearest = did_you_mean(path.name, [each.name for each in path.parent.glob("*.*")])
            raise InputError(f"there is no file {str(path)!r}{nearest}")
        refuse_past_limit(path.name, path.stat().st_size, "bytes", "Save a part of it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {quoted(str(path))}: {error.strerror}.") from None


def decoded(source: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    detect = partial(chardet.detect, include_encodings=USUAL_ENCODINGS, max_bytes=len(content) + 1)
    name = encoding or detect(content)["encoding"]
    unreadable = InputError(
        f"{source} is not text in {encoding or 'UTF-8, UTF-16 or cp1252'}, nor a workbook. "
        "Save it as CSV or xlsx, or name its encoding, as in encoding='cp1251'."
    )
    try:
        if name is None or "\0" in (text := content.decode(name)):
            raise unreadable
    except UnicodeError:
        raise unreadable from None
    return text.lstrip("\ufeff"), name.lower()


def sheet_as_csv(source: str, content: bytes, layout: Layout) -> tuple[str, str]:
    """A workbook's sheet as comma-separated text, and the sheet's name."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _chosen_sheet(source, book, layout.sheet)
        sheet = book.get_sheet_by_name(name)
    except CalamineError as error:
        raise InputError(
            f"{source} cannot be opened as a workbook ({error}). Save it again, as CSV or xlsx."
        ) from None
    refuse_large_table(source, sheet.total_height, sheet.total_width)
    mark, text = layout.decimal or ".", io.StringIO()
    csv.writer(text).writerows(
        [text_of(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    return text.getvalue(), name


def _chosen_sheet(source: str, book: CalamineWorkbook, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted is None:
        widths = {name: book.get_sheet_by_name(name).width for name in names}
        # Beside a table, a sheet of one column is notes.
        filled = [name for name in names if widths[name] > 1] or list(filter(widths.get, names))
        if len(filled) > 1:
            raise InputError(
                f"{source} has the sheets {some(filled)}. Choose one, as in sheet={filled[0]!r}."
            )
        return (filled or names)[0]
    choices = {str(position): name for position, name in enumerate(names, 1)}
    choices |= {name.casefold(): name for name in names}
    if wanted.casefold() not in choices:
        nearest = did_you_mean(wanted, names)
        raise InputError(f"{source} has no sheet {wanted!r}{nearest} It has {some(names)}.")
    return choices[wanted.casefold()]
