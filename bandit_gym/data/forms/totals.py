"""Rows and columns that sum up the others, and are no arm or round of their own."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.index_columns import ambiguous_column
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats

SUMMARY = re.compile(
    r"[$(<_*]*((grand|sub)[ -]?)?"
    r"(totals?|totale|totaal|sum|summe|suma|gesamt|overall|all|average|mean|avg)"
    r"( ?\(.*\)| of .*| all.*| général)?[:)>_*]*|\S+ total",
    re.IGNORECASE,
)


def without_totals(table: RawTable, values: Floats, labels: Sequence[Column], least: int) -> Floats:
    """Leave a row out of the table and the values if its label and its sums both say 'total'.

    A row with only one of the two signs is refused. Sums alone need `least` other rows.
    """
    if len(values) > least:
        _refuse_subtotals(table, values, labels)
    for index, label in labelled_totals(table, labels)[:1]:
        if not _sums_the_rest(values, index):
            raise ambiguous_rows(table, index, f"is called {quoted(label)}")
        table.leave_out_rows(np.array([index]), "totals row")
        values = np.delete(values, index, axis=0)
    refuse_sums(table, values, least)
    return values


def refuse_sums(table: RawTable, values: Floats, least: int) -> None:
    """Refuse a row that holds the sums of `least` or more others, wherever it stands."""
    last = len(values) - 1
    if last < least:
        return
    for index in [last, *_halves_of_the_sums(values)]:
        if table.rows[index] not in table.options.keep_rows and _sums_the_rest(values, index):
            raise ambiguous_rows(table, index, "holds the sums of the other rows")


def refuse_total_columns(table: RawTable, arms: list[Column], values: Floats) -> None:
    """Refuse an arm that is the sum of the others, or is called 'Average' and is their mean."""
    kept, total = [column.position for column in table.kept()], values.sum(axis=1)
    # The first rows rule out nearly every arm.
    may_sum = np.isclose(2 * values[:50], total[:50, None], rtol=1e-4, atol=1e-9).all(axis=0)
    for place, arm in enumerate(arms if len(arms) > 2 else ()):
        own, is_called = values[:, place], SUMMARY.fullmatch(arm.title)
        is_sum = may_sum[place] and _is_close(total - own, own) and np.count_nonzero(own) > 2
        is_summary = is_called and any(
            _is_close((total - own) / n, own) for n in (1, len(arms) - 1)
        )
        if (is_summary or is_sum) and arm.position not in kept:
            raise ambiguous_column(table, arm, "sums up the other columns")


def labelled_totals(table: RawTable, labels: Sequence[Column]) -> list[tuple[int, str]]:
    """The rows with a label such as 'Total' that no other row has."""
    found = []
    for column in labels:
        if column.typed is None:
            for text in filter(SUMMARY.fullmatch, column.distinct[0]):
                index, *others = np.flatnonzero(column.holds(text))[:2].tolist()
                if not others and table.rows[index] not in table.options.keep_rows:
                    found.append((index, text))
    return found


def ambiguous_rows(table: RawTable, indices: Any, sign: str) -> InputError:
    rows = np.atleast_1d(table.rows[indices]).tolist()
    found, given = f"row {rows[0]} {sign}, so it looks like a totals row", rows[0]
    if len(rows) > 1:
        found, given = f"a set of {len(rows):,} rows {sign}, so they look like subtotals", rows
    return table.error(f"{found}. If so, pass drop_rows={given}, and if not, keep_rows={given}.")


def _refuse_subtotals(table: RawTable, values: Floats, labels: Sequence[Column]) -> None:
    """Refuse rows with labels such as 'Total' that together hold the sums of the others."""
    for column in (each for each in labels if each.typed is None):
        texts, codes = column.distinct
        named = np.array([bool(SUMMARY.fullmatch(text)) for text in texts])[codes]
        named &= ~np.isin(table.rows, table.options.keep_rows)
        if named.sum() > 1 and _is_close(values[named].sum(axis=0), values[~named].sum(axis=0)):
            raise ambiguous_rows(table, named, "holds the sums of the others")


def _is_close(found: Floats, expected: Floats) -> bool:
    """Whether they are equal, but for the rounding of a saved total."""
    return bool(np.allclose(found, expected, rtol=1e-4, atol=1e-9))


def _halves_of_the_sums(values: Floats) -> list[int]:
    """The one row that is half of every column's sum. In one column, or in two rows, it is luck."""
    if values.shape[1] < 2:
        return []
    indices = np.arange(len(values))
    for cells, total in zip(values.T, values.sum(axis=0), strict=True):
        indices = indices[np.isclose(total - cells[indices], cells[indices], rtol=1e-4, atol=1e-9)]
    return [int(indices[0])] if len(indices) == 1 else []


def _sums_the_rest(values: Floats, index: int) -> bool:
    row = values[index]
    if not _is_close(values.sum(axis=0) - row, row):
        return False
    # In a sparse table a row can equal the sums just by repeating one entry.
    return bool(row.any() and np.count_nonzero(values, axis=0).max() > 2)
