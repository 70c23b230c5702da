"""Rows of counts that add up other rows, whatever they are called: totals, subtotals, rollups."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import is_date
from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.totals import SUMMARY, ambiguous_rows
from bandit_gym.protocol import Floats, Ints

Rows = NDArray[np.bool_]
NO_DATE = ("1970-01-01", "9999-", "1900-", "0001-")  # what databases write for none


class Sums(NamedTuple):
    values: Floats
    """The numbers that add up, with the pulls first."""
    slack: Floats
    """How far each may have been rounded."""

    def match(self, rows: Rows, groups: Ints, times: int = 1) -> Rows:
        """For each group with both kinds of row, whether these rows are the sums of the others."""
        signed = np.hstack([self.values * np.where(rows, 1, -times)[:, None], times * self.slack])
        is_mixed = pd.Series(rows).groupby(groups).nunique() == 2
        gaps, room = np.hsplit(pd.DataFrame(signed).groupby(groups).sum()[is_mixed].to_numpy(), 2)
        return np.asarray((np.abs(gaps) <= room).all(axis=1))

    def halves(self, groups: Ints) -> Rows:
        """The rows that sum the others of their group."""
        totals = pd.DataFrame(self.values).groupby(groups).transform("sum").to_numpy()
        return np.asarray((np.abs(2 * self.values - totals) <= 2 * self.slack).all(axis=1))

    def are_totals(self, rows: Rows) -> bool:
        """A rollup over several columns holds each count once for each, and has a grand total."""
        own, rest = self.values[rows, 0], self.values[~rows, 0].sum()
        times = round(own.sum() / rest) if rest in own and rest else 1
        return bool(rest and self.match(rows, np.zeros(len(rows), np.int64), times).all())


def rows_that_count(table: RawTable, roles: Roles, day: Column | None, sums: Sums) -> Ints:
    """Leave the totals out of the table, and return the places of the other rows."""
    kept = np.arange(len(table.rows))
    while found := _totals(table, roles, day, Sums(*(each[kept] for each in sums))):
        rows, label = found
        table.leave_out_rows(np.flatnonzero(rows), "totals row")
        table.left_out[-1] += f" ({label})" if rows.sum() > 1 else ""
        kept = kept[~rows]
    return kept


def _totals(
    table: RawTable, roles: Roles, day: Column | None, sums: Sums
) -> tuple[Rows, str] | None:
    """Rows that surely are totals. Those that only may be are refused."""
    arm, day, pulls = table.current(roles.arm), day and table.current(day), sums.values[:, 0]
    is_free, arms = ~np.isin(table.rows, table.options.keep_rows), arm.distinct[1]
    days, suspects = day.distinct[1] if day else np.zeros_like(arms), []
    for column in dict.fromkeys(filter(None, [arm, day, *roles.others(table)])):
        texts, codes = column.distinct
        called = np.array([bool(SUMMARY.fullmatch(text)) for text in texts])[codes] & is_free
        groups = days if column is arm else arms if column is day else days * len(arms) + arms
        is_large = 2 * np.bincount(codes, pulls) >= pulls.sum()
        is_large |= np.bincount(codes, ~sums.halves(groups)) == 0
        candidates = [called, *(codes == at for at in np.flatnonzero(is_large)[:3])]
        if column is day:  # such as 'Week 1' and 'Week 2' among dates
            candidates.append(~np.array(list(map(_is_day, texts)))[codes])
        for rows in (each & is_free for each in candidates):
            if not rows.any() or rows.all():
                continue
            text, is_called = column.text(int(rows.argmax())), bool(called[rows].all())
            fits, parts = sums.match(rows, groups), len(set(codes[~rows]))
            if not (sums.are_totals(rows) or (len(fits) > 1 and fits.all())):
                # Distinct visitors, for one, do not add up exactly.
                is_near = np.isclose(pulls[rows].sum(), pulls[~rows].sum(), rtol=0.2)
                if is_called and (is_near or (column in (arm, day) and rows.sum() == 1)):
                    suspects.append((rows, f"is called {quoted(text)}"))
                continue
            is_day = column is day and _is_day(text)
            lacks_day = column is day and not is_day and _is_day(column.text(int(rows.argmin())))
            is_repeated = len(fits) > 1 and fits.all() and not is_day
            if (is_called and parts > 1) or (is_repeated and (is_called or lacks_day or parts > 1)):
                return rows, f"{column.name}={quoted(text)}"
            # Running totals that grow evenly have a third day that sums the first two.
            is_telling = parts > 1 + is_day and sums.values[rows, 1:].any()
            if is_telling and (fits.all() or rows.sum() == 1):
                suspects.append((rows, "holds the sums of the other rows"))
    # With no label to go by: a row in each arm, or on each day, that sums three or more others.
    for groups in (arms, days):
        rows = sums.halves(groups) & is_free & (np.bincount(groups, pulls > 0)[groups] > 3)
        if rows.sum() >= len(set(groups)):
            suspects.append((rows, "holds the sums of the other rows"))
    for rows, sign in suspects[:1]:
        raise ambiguous_rows(table, rows, sign)
    return None


def _is_day(text: str) -> bool:
    return (is_date(text) or text.isdigit()) and not text.startswith(NO_DATE)
