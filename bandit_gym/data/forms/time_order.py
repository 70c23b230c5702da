"""Whether a table's rows run forwards or backwards in time."""

import re

import numpy as np

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import is_dates, possible_times
from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.index_columns import TIME_NAME
from bandit_gym.protocol import Ints

CLOCK_NAME = re.compile(r"t|round|step|time(stamp)?", re.IGNORECASE)


def is_newest_first(table: RawTable, labels: list[Column]) -> bool:
    """What the first label that settles it says. Rows in neither order are refused."""
    times = [each for each in labels if is_dates(each) or _has_time_name(each)]
    # A time of day starts again each day, so dates go first.
    times.sort(key=lambda column: ":" in column.text(0)[:3])
    unclear, unread = [], []
    for column in times:
        steps = [np.diff(values) for values in possible_times(column)]
        rises = any((each >= 0).all() for each in steps)
        falls = any((each <= 0).all() for each in steps)
        if rises != falls:
            return falls
        if not steps:
            unread.append(column.name)
        elif any(each.any() for each in steps):
            unclear.append(column.name)
    if unclear:
        raise table.error(
            f"column {quoted(unclear[0])} does not run clearly forwards or backwards in time, and "
            "a return depends on the order. Sort the rows, with dates written as 2024-03-01, or "
            f"pass drop={unclear[0]!r} to take them as oldest first."
        )
    if unread:
        table.notes.append(f"taken as oldest first, as column {quoted(unread[0])} cannot be read")
    return False


def oldest_first(table: RawTable, labels: list[Column]) -> tuple[Ints, Column | None]:
    """The order of the rows in time, and the column that gives it if it is not the table's own."""
    own_order, orders = np.arange(len(table.rows)), []
    clocks = [each for each in labels if is_dates(each) or CLOCK_NAME.fullmatch(each.title)]
    # A time of day starts again each day, so dates go first.
    for column in sorted(clocks, key=lambda each: ":" in each.text(0)[:3]):
        for times in (each for each in possible_times(column) if len(each) == len(own_order)):
            steps = np.diff(times)
            if steps.any() and (steps >= 0).all():
                return own_order, None
            if steps.any():
                falls = (steps <= 0).all()
                orders.append((own_order[::-1] if falls else times.argsort(kind="stable"), column))
    return orders[0] if orders else (own_order, None)


def _has_time_name(column: Column) -> bool:
    return bool(TIME_NAME.fullmatch(column.title)) and column.title.casefold() != "user"
