"""The ways to spell a number, and columns as numbers under one decimal mark."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from babel import Locale
from babel.numbers import parse_decimal

from bandit_gym.arguments import LARGEST
from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.protocol import Floats

# As spreadsheets write them, in their languages.
TRUE = "true wahr vrai verdadero vero verdadeiro waar sant sann sand tosi prawda pravda igaz"
FALSE = "false falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis"
BOOLEANS = dict.fromkeys(TRUE.split(), 1.0) | dict.fromkeys(FALSE.split(), 0.0)
BOOLEANS |= {"doğru": 1.0, "yanliş": 0.0, "истина": 1.0, "ложь": 0.0}
YES_OR_NO = BOOLEANS | {"yes": 1.0, "y": 1.0, "t": 1.0, "no": 0.0, "n": 0.0, "f": 0.0}
SIGNED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–]?)\s*[$€£¥]?\s*(?P<late_sign>[-−]?)"
    r"(?P<digits>[\d.,](?:[\d.,'’\s]*[\d.,])?)(?:[eE](?P<power>[-+]?\d{1,3}))?"
    r"\s*(?P<unit>[%$€£¥]?)(?(open)\))"
)
LOCALES = {".": [Locale("en"), Locale("en", "IN")], ",": [Locale("de")]}
MOST_TRIALS = 1e12
ParsedCells = dict[Column, list[dict[str, float]]]
# Not 1.000, which may be a thousand, nor 007, which may be a code.
WHOLE = re.compile(r"(0|-?[1-9]\d*)(?:[.,](?!000$)0+)?")


def parse_number(text: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it: '1,5' has one, '1,500' two."""
    signed = SIGNED.fullmatch(text)
    if signed is None:
        return {}
    sign = "-" if signed["open"] or signed["late_sign"] or signed["sign"].strip("+") else ""
    power = int(signed["power"] or 0) - 2 * (signed["unit"] == "%")
    values: dict[str, float] = {}
    for mark, gap in (".,", ",."):
        digits = re.sub(r"['’\s]", gap, signed["digits"])
        # No program groups thousands before an exponent.
        for locale in () if gap in digits and signed["power"] else LOCALES[mark]:
            with suppress(ValueError, ArithmeticError):
                value = float(f"{sign}{parse_decimal(digits, locale, strict=True):f}e{power}")
                values |= {mark: value} if math.isfinite(value) else {}
                break
    return values


def parse_cell(text: str) -> dict[str, float]:
    """As `parse_number`, with yes and true as 1, and no and false as 0."""
    answer = YES_OR_NO.get(text.casefold())
    return parse_number(text) if answer is None else {".": answer, ",": answer}


def number_matrix(
    table: RawTable,
    columns: Sequence[Column],
    *,
    counts: bool = False,
    advice: str = "",
    empty: float | None = None,
) -> Floats:
    """A matrix with these columns. Empty cells are refused, or else stand for `empty`.

    `advice` ends a message on a cell; `{name}` is its column.
    """
    read = {column: _parsed(table, column, counts) for column in columns if column.typed is None}
    mark = table.decimal or _proven_mark(table, read) or _likely_mark(table, read, counts)
    if mark == "," and "decimal commas" not in table.notes:
        table.notes.append("decimal commas")
    matrix = np.empty((len(table.rows), len(columns)))
    for place, column in enumerate(columns):
        values = column.typed
        if values is None:
            values = np.array([each.get(mark, np.nan) for each in read[column]])[column.distinct[1]]
        if empty is not None:
            values = np.where(column.holds(""), empty, values)
        wrong = ~(np.abs(values) <= LARGEST)
        if counts and not wrong.any():
            wrong = (values < 0) | (values != np.floor(values)) | (values > MOST_TRIALS)
        if wrong.any():
            index, ending = int(wrong.argmax()), advice.format(name=repr(column.name))
            table.refuse_spreadsheet_errors(column, ending)
            fault = _fault(column.text(index), mark, counts)
            raise table.cell_error(column, index, fault, ending)
        matrix[:, place] = values + 0.0  # Turns -0 into 0.
    return matrix


def _parsed(table: RawTable, column: Column, counts: bool) -> list[dict[str, float]]:
    """The values of each different text."""
    texts = column.distinct[0]
    joined = "".join(texts)
    units = [unit for unit in "$€£¥" if unit in joined]
    if len(units) > 1:
        raise table.error(
            f"column {quoted(column.name)} mixes {units[0]} and {units[1]}. Use one currency."
        )
    cells = [{} if counts and "%" in text else parse_cell(text) for text in texts]
    # A stored 1.125 is no thousand, whichever mark the text around it uses.
    return [
        dict.fromkeys(values, table.stored[text]) if text in table.stored else values
        for text, values in zip(texts, cells, strict=True)
    ]


def _fault(text: str, mark: str, counts: bool) -> str:
    if not text:
        return "is empty"
    values = parse_cell(text)
    if values and mark not in values:
        return f"holds {quoted(text)}, which is not a number with decimal={mark!r}"
    if not counts and values:
        return f"holds {quoted(text)}, which is past the limit of {LARGEST:.0e}"
    wanted = f"a count (a whole number from 0 to {MOST_TRIALS:.0e})" if counts else "a number"
    return f"holds {quoted(text)}, which is not {wanted}"


def _proven_mark(table: RawTable, read: ParsedCells) -> str | None:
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


def _likely_mark(table: RawTable, read: ParsedCells, counts: bool) -> str:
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


def _pointed_at(table: RawTable, column: Column, code: int) -> str:
    texts, codes = column.distinct
    return f"{table.cell(column, np.argmax(codes == code))} holds {quoted(texts[code])}"


def with_one_spelling(table: RawTable, column: Column) -> Column:
    """Merge such names, in the table too, unless others such as 1.1 hint at versions."""
    texts, codes = column.distinct
    short = []
    for text in texts:
        whole = WHOLE.fullmatch(text)
        if not whole and any(map(str.isdigit, text)):
            return column
        short.append(whole[1] if whole else text)
    if len(set(short)) == len(texts):
        return column
    long, plain = next(pair for pair in zip(texts, short, strict=True) if pair[0] != pair[1])
    table.notes.append(f"{quoted(long)} read as {quoted(plain)} in column {quoted(column.name)}")
    places, names = pd.factorize(np.array(short, dtype=object))
    cells = pd.Categorical.from_codes(places[codes], pd.Index(names))
    merged = replace(column, cells=pd.Series(cells))
    table.columns = [merged if each is column else each for each in table.columns]
    return merged
