"""Which of a file's first rows holds the column names."""

import re
from collections import Counter
from collections.abc import Collection

from bandit_gym.data.files.names import folded, some
from bandit_gym.errors import InputError

# A number, an amount or a date.
NUMBER_OR_DATE = re.compile(r"[-+−(]?[$€£]?[.,]?\d[\d\s.,'’:/eETZ+-]*[%$€£)]?")
Row = list[str]


def find_header(source: str, head: list[Row], expected: Collection[str]) -> int:
    """The header's row number. `expected` holds folded names that only a header would use."""
    filled = {number: row for number, row in enumerate(head, 1) if any(row)}
    widths = Counter(_width(row) for row in filled.values())
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = [number for number, row in filled.items() if _spans(row, usual)]
    for number, row in filled.items():
        known = len(
            {folded(cell) for cell in row if not NUMBER_OR_DATE.fullmatch(cell)} & set(expected)
        )
        if known >= 2 or (known and number == wide[0]):
            return number
        if number > wide[0] + 10:
            break

    # A block of notes can be as wide as the table. Then an empty row sets it apart.
    set_apart = [number for number in wide[1:6] if number - 1 not in filled]
    if set_apart and set_apart[0] + 1 in wide:
        first, below = filled[set_apart[0]], filled[set_apart[0] + 1]
        if _count_numbers(first) == 0 < _count_numbers(below):
            return set_apart[0]
    if _is_data(filled[wide[0]], [filled[number] for number in wide[1:200]]):
        cells = some([cell for cell in filled[wide[0]] if cell], most=4)
        raise InputError(
            f"{source}: row {wide[0]} looks like data, not column names: {cells}. If there is no "
            "header, pass header=False; the columns are then called 1, 2 and so on. Otherwise "
            f"give the header's row, as in header={wide[0]}."
        )
    return wide[0]


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _count_numbers(row: Row) -> int:
    return sum(bool(NUMBER_OR_DATE.fullmatch(cell)) for cell in row)


def _spans(row: Row, usual: int) -> bool:
    """Whether a row is too wide for a title. A header may leave a column unnamed."""
    if _width(row) == usual - 1 and len(row) >= usual:
        return not row[0] or _width(row) >= 3
    return _width(row) >= usual


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether most cells are like those under them: a figure over figures, or a repeated word."""
    votes = 0
    if not _count_numbers(row):
        below = [each for each in below if each != row]  # Joined files repeat their header.
    for place, cell in enumerate(row):
        under = [each[place] for each in below if place < len(each) and each[place]]
        if not cell or not under:
            continue
        if 2 * _count_numbers(under) > len(under):
            votes += 1 if NUMBER_OR_DATE.fullmatch(cell) else -1
        elif cell in under:
            votes += 1
    return votes > 0
