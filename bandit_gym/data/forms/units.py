"""The unit of assignment, such as a user or a shop, whose rows are not independent."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import fdtrc

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import is_dates
from bandit_gym.data.files.names import counted, folded, quoted
from bandit_gym.inference.moments import Moments, pooled, single_pulls
from bandit_gym.protocol import Floats, Ints

USER_NAME = re.compile(
    r"(user|visitor|customer|client|player|member|account|patient|subject|participant)"
    r"(pseudo)?(id|key|no|number)?|(anonymous|distinct|device|cookie|session|u|uu)id|email"
)
# An arm that changes a price or a speed has values of its own there, as it has users.
AMOUNT_NAME = re.compile(
    r".*(price|amount|revenue|cost|cents|duration|latency|time(ms)?|seconds|bytes)"
)
FEWEST_UNITS = 3  # fewer values are kinds of user, such as new and returning
MANY_PER_ARM = 10
FEWEST_MIXED = 30  # fewer values that meet several arms are segments, as of a client
LEVEL = 0.001
STAYING = 0.75
"""The share of units that keep their arm, in the alternative to rows assigned one by one."""


@dataclass(frozen=True)
class Units:
    column: Column
    codes: Ints
    """Each row's unit, from 0. A row with no id is a unit of its own."""
    count: int
    crossed: int
    """The number that met several arms."""
    is_assigned: bool
    """False if the ids repeat, but their rows were assigned one by one."""

    def meaning(self) -> str:
        found = f"Column {quoted(self.column.name)} has {counted(self.count, 'unit')}"
        return f"{found}, and each counts once (user= overrules this)."

    def crossing(self) -> list[str]:
        """A remark on the units that met several arms, if any did."""
        found = f"Of the {self.count:,} units in {quoted(self.column.name)}, {self.crossed:,} met"
        effect = "Each counts in only one of them"
        if not self.is_assigned:
            effect = "So the rows were assigned one by one, and each counts as a pull"
        return [f"{found} more than one arm. {effect}."] if self.crossed else []

    def means(self, arms: Ints, rows: Moments) -> tuple[Ints, Moments]:
        """Each unit's arm, and its rewards in that arm.

        A unit in several arms takes that of a random row. To leave it out, or to take its usual
        arm, would favour the larger arm with the most active units.
        """
        order = np.flatnonzero(rows.pulls)
        if self.crossed:
            order = np.random.default_rng(0).permutation(order)
        own = np.zeros(self.count, np.int64)
        own[self.codes[order]] = arms[order]
        is_own = own[self.codes] == arms
        parts = Moments(rows.pulls * is_own, rows.means, rows.squares * is_own)
        return own, pooled(parts, self.codes, (self.count,))


def find_units(
    table: RawTable, columns: list[Column], arms: Ints, rewards: Floats | Moments, user: object
) -> Units | None:
    """The column that `user` names, or else the one whose values stay in one arm.

    Of several, as of sessions and their users, it is the one with the fewest values. The result
    is None if every row is a pull of a different unit.
    """
    if user is False:
        return None
    if user is True:
        raise table.error("user must be the name or the number of a column, or False; got True")
    rows = rewards if isinstance(rewards, Moments) else single_pulls(rewards)
    if user is not None:
        named = table.find("user", user)
        if named.position not in [column.position for column in columns]:
            raise table.error(f"user={user!r} names a column that has another purpose.")
        return _units_in(named, arms, rows, is_given=True)
    found = (_units_in(each, arms, rows) for each in columns if _may_hold_ids(each))
    return min(filter(None, found), key=lambda u: (not u.is_assigned, u.count), default=None)


def _may_hold_ids(column: Column) -> bool:
    if column.cells.dtype.kind in "bmM" or is_dates(column):
        return False
    head = pd.Series(column.head(1000)).drop_duplicates()
    numbers = pd.to_numeric(head, errors="coerce").dropna()
    if 2 * len(numbers) < len(head):
        return True
    return not (numbers % 1).any() and not AMOUNT_NAME.fullmatch(folded(column.name))


def _units_in(column: Column, arms: Ints, rows: Moments, *, is_given: bool = False) -> Units | None:
    has_counts = rows.pulls.max() > 1
    if not has_counts and _never_repeats(column):
        return None  # The usual log, made quick.
    codes, unknown = _ids(column)
    sizes = np.bincount(codes)
    if not has_counts and sizes.max() == 1:
        return None
    one_arm = np.zeros(len(sizes), np.int64)
    one_arm[codes] = arms
    crosses = np.bincount(codes[one_arm[codes] != arms], minlength=len(sizes)) > 0
    # An id such as 0 or 'anonymous', with many rows in several arms, stands for none.
    is_unknown = unknown | (crosses & (sizes > max(50, len(codes) / 50, 20 * np.median(sizes))))
    has_id, known = ~is_unknown[codes], np.flatnonzero(~is_unknown)
    sizes, crosses, n_arms = sizes[known], crosses[known], int(arms.max()) + 1
    if not len(known) or (not has_counts and sizes.max() == 1):
        return None
    is_named = bool(USER_NAME.fullmatch(folded(column.name))) and len(known) >= FEWEST_UNITS
    crossing = _crossing(sizes, crosses, np.bincount(arms) / len(arms))
    if is_named:
        is_assigned = not crossing.is_by_chance()
    else:
        # Rows of counts need no repeats: each holds several pulls.
        is_assigned = crossing.is_rare() or (has_counts and not crosses.any())
    is_assigned |= is_given
    is_named &= is_assigned or len(known) >= FEWEST_MIXED
    if not (is_given or is_named):
        # An order's number or a coupon is there only for those who bought.
        follows_reward = not has_id.all() and not rows.means[~has_id].any()
        is_in_one_arm = n_arms > 1 and np.ptp(one_arm[known]) == 0
        if not is_assigned or follows_reward or is_in_one_arm or len(known) < 2 * n_arms:
            return None
        # A few values in each arm may be its pages or its designs. They count if they matter.
        if len(known) < MANY_PER_ARM * n_arms and not _differ(codes, arms, rows):
            return None
    if not has_id.all():
        codes = (np.cumsum(~is_unknown) - 1)[codes]
        codes[~has_id] = len(known) + np.arange(np.count_nonzero(~has_id))
    return Units(column, codes, int(codes.max()) + 1, int(crosses.sum()), bool(is_assigned))


def _never_repeats(column: Column) -> bool:
    """Sorting numbers is quicker than hashing them."""
    return column.cells.dtype in ("int64", "uint64") and bool(np.diff(np.sort(column.cells)).all())


def _ids(column: Column) -> tuple[Ints, NDArray[np.bool_]]:
    """Each row's place among the values, and which values are empty."""
    try:
        # Not `distinct`, which would make a text of each of millions of ids.
        codes, values = pd.factorize(column.cells, use_na_sentinel=False)
    except TypeError:  # A DataFrame's cells may be lists.
        codes, values = column.distinct[1], pd.Index(column.distinct[0])
    is_empty = np.asarray(values.isna())
    if values.dtype.kind == "O":
        is_empty = is_empty | values.isin([""])
    return codes.astype(np.int64, copy=False), is_empty


class Crossing(NamedTuple):
    """How many ids met several arms, against how many would if rows were assigned one by one."""

    found: float
    expected: float
    variance: float
    log_evidence: float
    """For ids that mostly keep their arm."""

    def is_rare(self) -> bool:
        return 2 * self.found <= self.expected and self.log_evidence > -np.log(LEVEL)

    def is_by_chance(self) -> bool:
        is_telling = self.expected >= 10 or self.log_evidence < -4
        return bool(is_telling and self.found >= self.expected - 3 * np.sqrt(self.variance) - 1)


def _crossing(sizes: Ints, crosses: NDArray[np.bool_], shares: Floats) -> Crossing:
    lengths, places = np.unique(sizes, return_inverse=True)
    stay = np.clip((shares ** lengths[:, None]).sum(axis=1), 1e-300, 1)
    ids, crossed = np.bincount(places), np.bincount(places, crosses)
    evidence = (ids - crossed) @ np.log(STAYING / stay + 1 - STAYING)
    evidence += crossed.sum() * np.log(1 - STAYING)
    return Crossing(crossed.sum(), ids @ (1 - stay), ids @ (stay * (1 - stay)), evidence)


def _differ(codes: Ints, arms: Ints, rows: Moments) -> bool:
    """Whether the values' mean rewards differ within the arms, by Fisher's F test."""
    places, cells = pd.factorize(codes * (arms.max() + 1) + arms)
    within = pooled(rows, places, (len(cells),)).squares.sum()
    between = pooled(rows, arms, (int(arms.max()) + 1,)).squares.sum() - within
    top, bottom = len(cells) - arms.max() - 1, rows.pulls.sum() - len(cells)
    if within <= 0 or min(top, bottom) < 1:
        return bool(between > 0)
    return bool(fdtrc(top, bottom, max(between, 0) / top / (within / bottom)) < LEVEL)
