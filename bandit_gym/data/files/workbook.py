"""A workbook's sheet as delimited text."""

import csv
import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook

from bandit_gym.data.files.columns import NOT_CALCULATED, RawTable, text_of
from bandit_gym.data.files.limits import refuse_large_table, refuse_past_limit
from bandit_gym.data.files.names import some
from bandit_gym.errors import InputError, did_you_mean

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ERROR_TYPE = re.compile(rb"""( t=["'])e(?=["'][^<>]*>\s*<(?:\w+:)?[fv]\b)""")
FORMULA_ALONE = re.compile(
    rb'(<c r="\w+")(?: s="\d+"| t="n")*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def sheet_as_csv(table: RawTable, content: bytes) -> str:
    """The table's sheet as comma-separated text."""
    source, options = table.source, table.options
    try:
        book = CalamineWorkbook.from_filelike(_with_errors_as_text(source, content))
        name = _chosen_sheet(source, book, options.sheet)
        sheet = book.get_sheet_by_name(name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{source} cannot be opened as a workbook ({error}). Save it again, as CSV or xlsx."
        ) from None
    refuse_large_table(source, sheet.total_height, sheet.total_width)
    mark, text = options.decimal or ".", io.StringIO()

    def written(cell: object) -> object:
        if not isinstance(cell, float):
            return cell
        table.stored[spelling := text_of(cell).replace(".", mark)] = cell
        return spelling

    csv.writer(text).writerows(map(written, row) for row in sheet.to_python(skip_empty_area=False))
    table.separator, table.notes = ",", [f"sheet {name!r}"]
    return text.getvalue()


def _with_errors_as_text(source: str, content: bytes) -> io.BytesIO:
    """Calamine gives an error cell, and a formula with no value, as empty. Make them text first."""
    if not content.startswith(b"PK"):
        return io.BytesIO(content)
    copy, uncalculated = io.BytesIO(), rf'\1 t="str"><v>{NOT_CALCULATED}</v></c>'.encode()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        size = sum(part.file_size for part in old.infolist())
        refuse_past_limit(f"{source}, unpacked,", size, "bytes", "Save it as CSV.")
        for name in old.namelist():
            part = old.read(name)
            if "worksheets/" in name and name.endswith(".xml"):
                part = FORMULA_ALONE.sub(uncalculated, ERROR_TYPE.sub(rb"\1str", part))
            new.writestr(name, part)
    copy.seek(0)
    return copy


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
