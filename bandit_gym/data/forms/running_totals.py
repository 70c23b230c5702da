"""Whether each day's counts include those of the days before it."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import folded
from bandit_gym.data.forms.days import Days
from bandit_gym.protocol import Floats, Ints

CUMULATIVE = re.compile(r"cum.*|running.*|.*(cumulative|cum|todate|sofar)|timesincestart")
# Running totals are sometimes corrected downwards, so a few falls do not rule them out.
MOST_FALLS = 0.2


def rising_order(days: Days, arms: Ints, sizes: Floats) -> Ints | None:
    """Each day's rank in an order of time in which the sizes grow as running totals do."""
    ranks = [np.argsort(order) for order in days.orders()]
    falls = [share_of_falls(each[days.codes], arms, sizes) for each in ranks]
    return ranks[np.argmin(falls)] if min(falls) <= MOST_FALLS else None


def share_of_falls(times: Ints, arms: Ints, sizes: Floats) -> float:
    """In the column that falls most often. It is 1 if the first, the pulls, never grows."""
    by_time = pd.DataFrame(sizes).groupby([arms, times]).sum()
    steps = by_time.groupby(level=0).diff().dropna().to_numpy()
    return float((steps < 0).mean(axis=0).max()) if (steps[:, 0] > 0).any() else 1.0


def is_called_cumulative(columns: list[Column]) -> bool:
    return any(CUMULATIVE.fullmatch(folded(column.name)) for column in columns)


def daily_increments(table: RawTable, totals: Floats, present: Floats) -> Floats | None:
    """From running totals by day in order, arm and payoff. None if one has a gap or falls."""
    steps = np.diff(totals, axis=0, prepend=0)
    has_begun = present.cumsum(axis=0) > 0
    if (steps < 0).any() or (has_begun & (present == 0)).any():
        table.left_out.append("the earlier days (their totals have gaps or corrections)")
        return None
    return steps
