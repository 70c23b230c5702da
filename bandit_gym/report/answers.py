"""The paragraphs, tables and numbers of an answer in words, as `advise` and `evaluate` give."""

import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rich.cells import cell_len

from bandit_gym.errors import DataWarning
from bandit_gym.report.text import decimals, is_ordinary, one_line

WIDTH, NAME_WIDTH = 100, 28


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    names_at: int = 0
    """The column of the names."""


Part: TypeAlias = str | Table
"""A table, or a paragraph whose lines are kept apart."""


def remarks(doubts: Iterable[str], others: Iterable[str]) -> list[str]:
    """The paragraphs above a verdict. A doubt withholds it, and a warning does not."""
    return [*(f"Doubt: {each}" for each in doubts), *(f"Warning: {each}" for each in others)]


def warn_of(sentences: Iterable[str]) -> None:
    """For a program that does not print its answer. The warning points at the caller's caller."""
    for sentence in sentences:
        warnings.warn(sentence, DataWarning, stacklevel=3)


def as_text(reading: str, parts: Iterable[Part]) -> str:
    def lines(part: Part) -> list[str]:
        if isinstance(part, str):
            return list(map(wrapped, part.split("\n")))
        rows = map(str.rstrip, aligned([part.headings, *part.rows]))
        return [wrapped(part.title), *rows, *([f"  {part.note}"] if part.note else [])]

    paragraphs = ("\n".join(lines(part)) for part in parts)
    return "\n\n".join(filter(None, [how_read(reading), *paragraphs]))


def short_name(name: str) -> str:
    """Long names often differ only at their ends."""
    name, half = one_line(name, len(name) + 1), NAME_WIDTH // 2
    return name if len(name) <= NAME_WIDTH else f"{name[:half]}…{name[1 - half :]}"


def wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def how_read(reading: str) -> str:
    return "\n".join(one_line(line, 2000) for line in reading.splitlines())


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Names to the left, and numbers to the right."""
    cells = [[short_name(name), *others] for name, *others in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        f"  {name}{' ' * (widths[0] - cell_len(name))}"
        + "".join(f"  {cell:>{width}}" for cell, width in zip(others, widths[1:], strict=True))
        for name, *others in cells
    ]


class Amounts:
    """Writes means and differences to the place that the narrowest range makes worth reading."""

    def __init__(self, narrowest: float, is_rate: bool) -> None:
        self.scale, self.suffix = (100, "%") if is_rate else (1, "")
        width = self.scale * narrowest
        self.places = decimals(width, 3) if is_ordinary(width) else None

    def number(self, value: float, sign: str = "") -> str:
        value *= self.scale
        if not math.isfinite(value):
            return "?"
        if self.places is None:
            return f"{value:{sign}.6g}"
        # The sign of a range's end is the verdict, so a small one is not rounded to 0.
        is_lost = sign and value and not round(value, self.places)
        return f"{value:+.1g}" if is_lost else f"{value:{sign},.{self.places}f}"

    def mean(self, value: float) -> str:
        return self.number(value) + self.suffix
