"""Counts per arm, or a log of pulls, as each arm's distribution of rewards."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_gym.arguments import one_of
from bandit_gym.data.digest import digest_of
from bandit_gym.data.doubt import doubt_of_best
from bandit_gym.data.layout import checked_layout
from bandit_gym.data.reader import read_table
from bandit_gym.data.roles import KNOWN_NAMES, find_roles
from bandit_gym.data.tallies import tally_counts, tally_log
from bandit_gym.data.words import counted, lookalikes, some
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True, eq=False)
class ArmTable:
    """Arm i paid `payoffs[k]` on `counts[k]` pulls, for k from `starts[i]` up to `starts[i + 1]`.

    An arm's payoffs ascend. If the table has few different rewards, every arm lists them all.
    """

    names: tuple[str, ...]
    payoffs: Floats
    counts: Ints
    starts: Ints
    means: Floats
    doubt: str | None
    """A sentence, if the table cannot tell its best arm from the second."""
    reading: str
    digest: str


def read_arms(
    data: object,
    *,
    arm: str | int | None = None,
    reward: str | int | None = None,
    trials: str | int | None = None,
    successes: str | int | None = None,
    counts: Mapping[Any, float] | None = None,
    repeats: str | None = None,
    **layout: Any,
) -> ArmTable:
    """Read a path or DataFrame with a row per arm, or a row per pull.

    Columns with the usual names need no arguments. Rows of counts that share a name are refused,
    unless `repeats` is "add" or "separate".
    """
    settings = checked_layout(read_arms, layout)
    if repeats is not None:
        one_of("repeats", repeats, ("add", "separate"))
    columns = {"arm": arm, "reward": reward, "trials": trials, "successes": successes}
    given = {role: name for role, name in columns.items() if name is not None}
    table = read_table(data, settings, [*KNOWN_NAMES, *given.values()])
    roles = find_roles(table, given, counts)
    table.refuse_swallowed_rows(roles.arm)
    if roles.reward:
        tally = tally_log(table, roles.arm, roles.reward)
    else:
        tally = tally_counts(table, roles, repeats)
    names, payoffs, paid, starts, meaning = tally
    pulls = np.add.reduceat(paid, starts[:-1])
    means = np.add.reduceat(paid * payoffs, starts[:-1]) / pulls
    found = f"{counted(len(names), 'arm')} and {counted(pulls.sum(), 'pull')}: {some(names, 4)}."
    return ArmTable(
        names=names,
        payoffs=payoffs,
        counts=paid,
        starts=starts,
        means=means,
        doubt=doubt_of_best(names, means, payoffs, paid, starts),
        reading=table.reading(
            meaning, found, *lookalikes(names if roles.reward or repeats else ())
        ),
        digest=digest_of(names, payoffs, paid, starts),
    )
