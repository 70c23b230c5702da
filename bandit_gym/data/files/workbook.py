"""A workbook's sheet, as a person sees it, as delimited text."""

import csv
import io

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from bandit_gym.data.files.columns import RawTable, text_of
from bandit_gym.data.files.limits import refuse_large_table
from bandit_gym.data.files.names import counted, some
from bandit_gym.data.files.sheet_marks import marks_of
from bandit_gym.errors import InputError, did_you_mean

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def sheet_as_csv(table: RawTable, content: bytes) -> str:
    source, options = table.source, table.options
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = book.get_sheet_by_name(_chosen_sheet(source, book, options.sheet))
        refuse_large_table(source, sheet.total_height, sheet.total_width)
        rows, marks = sheet.to_python(skip_empty_area=False), marks_of(content, sheet.name)
    except InputError:
        raise
    except Exception as error:  # Each library has its own kinds, and lets those of XML through.
        raise InputError(
            f"{source} cannot be opened as a workbook ({error}). Save it again, as CSV or xlsx."
        ) from None
    for (row, place), fault in marks.faults.items():
        refuse_large_table(source, row, place)
        rows += [[""] * len(rows[0] if rows else ()) for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (place + 1 - len(rows[row]))
        rows[row][place] = fault
    for (top, left), (bottom, _) in [*(sheet.merged_cell_ranges or ()), *marks.merged]:
        for cells in (each for each in rows[top + 1 : bottom + 1] if left < len(each)):
            cells[left] = rows[top][left]
    mark, text = options.decimal or ".", io.StringIO()

    def written(cell: object) -> object:
        if not isinstance(cell, float):
            return cell
        table.stored[spelling := text_of(cell).replace(".", mark)] = cell
        return spelling

    csv.writer(text).writerows(map(written, row) for row in rows)
    table.separator, table.is_sheet, table.notes = ",", True, [f"sheet {sheet.name!r}"]
    if hidden := sum(any(row) for span in marks.hidden for row in rows[span]):
        table.notes.append(f"including {counted(hidden, 'hidden or filtered row')}")
    return text.getvalue()


def _chosen_sheet(source: str, book: CalamineWorkbook, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted is None:
        shown = (each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
        widths = {each.name: book.get_sheet_by_name(each.name).width for each in shown}
        # Beside a table, a sheet of one column is notes.
        filled = [name for name in widths if widths[name] > 1] or list(filter(widths.get, widths))
        if len(filled) > 1:
            raise InputError(
                f"{source} has the sheets {some(filled)}. Choose one, as in sheet={filled[0]!r}."
            )
        return (filled or list(widths) or names)[0]
    choices = {str(position): name for position, name in enumerate(names, 1)}
    choices |= {name.casefold(): name for name in names}
    if wanted.casefold() not in choices:
        nearest = did_you_mean(wanted, names)
        raise InputError(f"{source} has no sheet {wanted!r}{nearest} It has {some(names)}.")
    return choices[wanted.casefold()]
