"""Counts per arm, or a log of pulls, as each arm's distribution of rewards."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.arguments import one_of
from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import counted, lookalikes, quoted, some
from bandit_gym.data.files.numbers import number_matrix, with_one_spelling
from bandit_gym.data.files.options import checked_options
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.forms.digest import digest_of
from bandit_gym.data.forms.roles import KNOWN_NAMES, Roles, find_roles
from bandit_gym.data.forms.significance import unclear_best_arm
from bandit_gym.data.forms.totals import without_totals
from bandit_gym.protocol import Floats, Ints

FEW_REWARDS = 10


@dataclass(frozen=True, eq=False)
class ArmTable:
    """Arm i paid `payoffs[k]` on `counts[k]` pulls, for k from `starts[i]` up to `starts[i + 1]`.

    An arm's payoffs ascend. If the table has few different rewards, every arm lists them all.
    A table of means and variances lists none: `payoffs` and `counts` are then empty.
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
    pulls: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    variances: Floats = field(default_factory=lambda: np.zeros(0))
    """Sample variances. An arm with one pull has NaN."""
    is_rate: bool = False
    """Whether the rewards are only 0 and 1."""
    unit: str = "reward"
    """The reward's own word, such as the name of its column."""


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
    options = checked_options(read_arms, layout)
    if repeats is not None:
        one_of("repeats", repeats, ("add", "separate"))
    columns = {"arm": arm, "reward": reward, "trials": trials, "successes": successes}
    given = {role: name for role, name in columns.items() if name is not None}
    table = read_table(data, options, [*KNOWN_NAMES, *given.values()])
    roles = find_roles(table, given, counts)
    table.refuse_spreadsheet_errors(roles.arm)
    if roles.reward:
        return _from_log(table, roles.arm, roles.reward)
    if roles.moments:
        return _from_moments(table, roles)
    return _from_counts(table, roles, repeats)


def _from_log(table: RawTable, arm: Column, reward: Column) -> ArmTable:
    """From a row per pull."""
    # Sums are no sign here: among many rewards, the last may equal the rest by chance.
    rewards = without_totals(table, number_matrix(table, [reward]), [arm], len(table.rows))[:, 0]
    arm = table.current(arm)
    table.refuse_empty_cells(arm)
    names, arms = with_one_spelling(table, arm).ordered()
    meaning = f"A row per pull: arm={arm.name!r}, reward={reward.name!r}."
    if len(pd.unique(rewards[:1000])) <= FEW_REWARDS:
        payoffs = np.sort(pd.unique(rewards))
        if set(payoffs[:3]) <= {0, 1}:
            payoffs = np.array([0.0, 1.0])
        if len(payoffs) <= FEW_REWARDS:
            cells = arms * len(payoffs) + payoffs.searchsorted(rewards)
            counts = np.bincount(cells, minlength=len(names) * len(payoffs))
            return _arm_table(table, meaning, names, payoffs, counts, unit=reward.name)
    # Small integers sort in linear time, and then each arm's rewards are sorted on their own.
    rewards = rewards[np.argsort(arms.astype(np.min_scalar_type(len(names))), kind="stable")]
    bounds = np.append(0, np.bincount(arms).cumsum())
    for of_one_arm in np.split(rewards, bounds[1:-1]):
        of_one_arm.sort()
    is_new = np.append(True, rewards[1:] != rewards[:-1])
    is_new[bounds[:-1]] = True
    firsts = np.flatnonzero(is_new)
    counts = np.diff(firsts, append=len(rewards))
    starts = firsts.searchsorted(bounds)
    return _arm_table(table, meaning, names, rewards[firsts], counts, starts, unit=reward.name)


def _from_moments(table: RawTable, roles: Roles) -> ArmTable:
    """From a row of n, mean and variance per arm."""
    pulls = number_matrix(table, roles.moments[:1], counts=True)[:, 0].astype(np.int64)
    means, variances = number_matrix(table, roles.moments[1:]).T
    names, _ = _arms_of_rows(table, roles.arm, None)
    reading = table.reading("A row per arm, with its mean and variance.")
    digest = digest_of(names, pulls, means, variances)
    nothing = np.zeros(0), np.zeros(0, np.int64), np.zeros(len(names) + 1, np.int64)
    return ArmTable(names, *nothing, means, None, reading, digest, pulls, variances)


def _from_counts(table: RawTable, roles: Roles, repeats: str | None) -> ArmTable:
    """From a row per arm."""
    columns = list(roles.trials_and_successes or roles.payoff_counted_by)
    values = without_totals(table, number_matrix(table, columns, counts=True), [roles.arm], least=2)
    arm = table.current(roles.arm)
    if roles.trials_and_successes:
        trials, successes = columns
        for index in np.flatnonzero(values[:, 1] > values[:, 0])[:1]:
            tried, won = values[index]
            fault = (
                f"has more successes ({won:,.0f}) than {trials.name!r} has trials ({tried:,.0f})"
            )
            raise table.cell_error(successes, index, fault)
        values[:, 0] -= values[:, 1]
        paying = [0.0, 1.0]
        meaning = f"trials={trials.name!r}, successes={successes.name!r}"
    else:
        paying = list(roles.payoff_counted_by.values())
        meaning = f"counts={dict(zip((each.name for each in columns), paying, strict=True))}"
    names, arms = _arms_of_rows(table, arm, repeats)
    payoffs, places = np.unique(paying, return_inverse=True)
    counts = np.zeros((len(names), len(payoffs)), np.int64)
    np.add.at(counts, (arms[:, None], places), values.astype(np.int64))
    for index in np.flatnonzero(counts.sum(axis=1)[arms] == 0)[:1]:
        raise table.cell_error(arm, index, f"names {quoted(arm.text(index))}, which has no trials")
    form = "Rows added up by arm" if len(names) < len(arms) else "A row per arm"
    meaning = f"{form}: arm={arm.name!r}, {meaning}."
    unit = columns[1].name if roles.trials_and_successes else "reward"
    return _arm_table(
        table, meaning, names, payoffs, counts.ravel(), may_repeat=bool(repeats), unit=unit
    )


def _arms_of_rows(
    table: RawTable, arm: Column, repeats: str | None
) -> tuple[tuple[str, ...], Ints]:
    unnamed = arm.holds("")
    # A rare blank among many names is an entry sent in empty. More suggest merged cells.
    if unnamed.mean() > 0.01 or unnamed[-1] or repeats == "add":
        table.refuse_empty_cells(arm)
    if unnamed.any():
        by_row = [arm.text(index) or f"(row {row})" for index, row in enumerate(table.rows)]
        arm = replace(arm, cells=pd.Series(by_row))
        table.notes.append(f"{counted(unnamed.sum(), 'empty name')} replaced by the row number")
    names, arms = (arm if repeats == "separate" else with_one_spelling(table, arm)).distinct
    if len(names) == len(arms) or repeats == "add":
        return tuple(names), arms
    sizes = np.bincount(arms)
    if repeats == "separate":
        return tuple(
            names[code] if sizes[code] == 1 else f"{names[code]} (row {row})"
            for code, row in zip(arms, table.rows, strict=True)
        ), np.arange(len(arms))
    repeated = int(np.argmax(sizes > 1))
    first, second = table.rows[arms == repeated][:2]
    raise table.error(
        f"rows {first} and {second} both name the arm {quoted(names[repeated])}. Pass "
        "repeats='add' to add such rows up, or repeats='separate' to make each an arm."
    )


def _arm_table(
    table: RawTable,
    meaning: str,
    names: tuple[str, ...],
    payoffs: Floats,
    counts: Ints,
    starts: Ints | None = None,
    *,
    may_repeat: bool = True,
    unit: str,
) -> ArmTable:
    """Without `starts`, all arms share the payoffs. A name that may repeat may be mistyped."""
    if starts is None:
        payoffs, starts = np.tile(payoffs, len(names)), np.arange(len(names) + 1) * len(payoffs)
    pulls = np.add.reduceat(counts, starts[:-1])
    means = np.add.reduceat(counts * payoffs, starts[:-1]) / pulls
    found = f"{counted(len(names), 'arm')} and {counted(pulls.sum(), 'pull')}: {some(names, 4)}."
    reading = table.reading(meaning, found, *lookalikes(names if may_repeat else ()))
    doubt = unclear_best_arm(names, means, payoffs, counts, starts)
    digest = digest_of(names, payoffs, counts, starts)
    squares = counts * (payoffs - np.repeat(means, np.diff(starts))) ** 2
    variances = np.add.reduceat(squares, starts[:-1]) / np.where(pulls > 1, pulls - 1, np.nan)
    is_rate = bool(((payoffs == 0) | (payoffs == 1)).all())
    released = names, payoffs, counts, starts, means, doubt, reading, digest
    return ArmTable(*released, pulls, variances, is_rate, unit)
