"""What Calamine does not tell of a sheet, from the library for each kind of workbook."""

import io
import warnings
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from bandit_gym.data.files.columns import NOT_CALCULATED, SPREADSHEET_ERROR

Place = tuple[int, int]


@dataclass
class Marks:
    """Rows and columns count from 0."""

    faults: dict[Place, str] = field(default_factory=dict)
    """Error cells, and formulas without a value. Calamine reads them as empty or as 0."""
    hidden: list[slice] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def marks_of(content: bytes, sheet: str) -> Marks:
    if not content.startswith(b"PK"):
        return _of_xls(content, sheet)
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "content.xml" in archive.namelist():
        return _of_ods(content, sheet)
    if "xl/workbook.bin" in archive.namelist():
        return Marks()
    # openpyxl takes ten times as long as Calamine, and a plain export gives it nothing to find.
    parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    if not any(sign in part for part in parts for sign in (b"f>", b"hidden", b'"e"', b"'e'")):
        return Marks()
    with warnings.catch_warnings(action="ignore"):  # of the styles and extensions that it drops
        return _of_xlsx(content, sheet, ElementTree.fromstring(archive.read("xl/workbook.xml")))


def _of_xlsx(content: bytes, name: str, book: ElementTree.Element) -> Marks:
    from openpyxl import load_workbook

    # Such a workbook stores 0 for each formula. openpyxl would report the flag where it is absent.
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book)
    values = load_workbook(io.BytesIO(content), data_only=True)[name]
    formulas = load_workbook(io.BytesIO(content), read_only=True)[name]
    formulas.reset_dimensions()
    marks = Marks(
        hidden=[slice(at - 1, at) for at, row in values.row_dimensions.items() if row.hidden]
    )
    for cell in (each for row in formulas.iter_rows() for each in row if each.data_type in "ef"):
        saved, place = values[cell.coordinate], (int(cell.row or 0) - 1, int(cell.column or 0) - 1)
        if saved.data_type == "e":
            marks.faults[place] = _error(str(saved.value))
        elif saved.data_type == "n" and (saved.value is None or (is_stale and saved.value == 0)):
            marks.faults[place] = NOT_CALCULATED
    return marks


def _of_xls(content: bytes, name: str) -> Marks:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    sheet = book.sheet_by_name(name)
    marks = Marks(hidden=[slice(at, at + 1) for at, row in sheet.rowinfo_map.items() if row.hidden])
    for row, cells in enumerate(sheet.get_rows()):
        for place, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                marks.faults[row, place] = _error(xlrd.error_text_from_code.get(cell.value, ""))
            elif cell.ctype == xlrd.XL_CELL_TEXT and not cell.value:  # Only a formula holds that.
                marks.faults[row, place] = NOT_CALCULATED
    return marks


def _of_ods(content: bytes, name: str) -> Marks:
    from odfdo import Document

    sheet, marks, top = Document(io.BytesIO(content)).body.get_table(name=name), Marks(), 0
    # Not `rows` and `cells`, which would copy an empty row that repeats a million times.
    for row in sheet.get_elements("descendant::table:table-row") if sheet else ():
        left, height = 0, row.get_attribute_integer("table:number-rows-repeated") or 1
        if row.get_attribute("table:visibility") in ("collapse", "filter"):
            marks.hidden.append(slice(top, top + height))
        for cell in row.children:
            stored, shown = cell.attributes, cell.inner_text.strip()
            if "table:formula" in stored and "office:value-type" not in stored:
                marks.faults[top, left] = NOT_CALCULATED
            if stored.get("calcext:value-type") == "error" or SPREADSHEET_ERROR.fullmatch(shown):
                marks.faults[top, left] = _error(shown)
            bottom = top + int(stored.get("table:number-rows-spanned", 1)) - 1
            marks.merged += [((top, left), (bottom, left))] * (bottom > top)
            left += int(stored.get("table:number-columns-repeated", 1))
        top += height
    return marks


def _error(shown: str) -> str:
    return shown if SPREADSHEET_ERROR.fullmatch(shown) else "#ERROR!"
