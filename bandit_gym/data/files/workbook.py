"""A workbook's sheet as delimited text."""

import csv
import io

from python_calamine import CalamineError, CalamineWorkbook

from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.limits import refuse_large_table
from bandit_gym.data.files.names import some
from bandit_gym.data.files.options import ReadOptions
from bandit_gym.errors import InputError, did_you_mean

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def sheet_as_csv(source: str, content: bytes, options: ReadOptions) -> tuple[str, str]:
    """A workbook's sheet as comma-separated text, and the sheet's name."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _chosen_sheet(source, book, options.sheet)
        sheet = book.get_sheet_by_name(name)
    except CalamineError as error:
        raise InputError(
            f"{source} cannot be opened as a workbook ({error}). Save it again, as CSV or xlsx."
        ) from None
    refuse_large_table(source, sheet.total_height, sheet.total_width)
    mark, text = options.decimal or ".", io.StringIO()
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
