"""How often each arm paid each reward."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bandit_gym.data.column import Column
from bandit_gym.data.numeric import numbers
from bandit_gym.data.roles import Roles
from bandit_gym.data.spellings import with_one_spelling
from bandit_gym.data.table import Table
from bandit_gym.data.totals import without_totals
from bandit_gym.data.words import counted, quoted
from bandit_gym.protocol import Floats, Ints

FEW_REWARDS = 10


class Tally(NamedTuple):
    names: tuple[str, ...]
    payoffs: Floats
    counts: Ints
    starts: Ints
    meaning: str


def tally_log(table: Table, arm: Column, reward: Column) -> Tally:
    """From a row per pull."""
    # Sums are no sign here: among many rewards, the last may equal the rest by chance.
    rewards = without_totals(table, numbers(table, [reward]), [arm], len(table.rows))[:, 0]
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
            return _dense(names, payoffs, counts, meaning)
    # Small integers sort in linear time, and then each arm's rewards are sorted on their own.
    rewards = rewards[np.argsort(arms.astype(np.min_scalar_type(len(names))), kind="stable")]
    bounds = np.append(0, np.bincount(arms).cumsum())
    for of_one_arm in np.split(rewards, bounds[1:-1]):
        of_one_arm.sort()
    is_new = np.append(True, rewards[1:] != rewards[:-1])
    is_new[bounds[:-1]] = True
    firsts = np.flatnonzero(is_new)
    counts = np.diff(firsts, append=len(rewards))
    return Tally(names, rewards[firsts], counts, firsts.searchsorted(bounds), meaning)


def tally_counts(table: Table, roles: Roles, repeats: str | None) -> Tally:
    """From a row per arm."""
    columns = list(roles.trials_and_successes or roles.payoff_counted_by)
    values = without_totals(table, numbers(table, columns, counts=True), [roles.arm], least=2)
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
    return _dense(names, payoffs, counts.ravel(), f"{form}: arm={arm.name!r}, {meaning}.")


def _arms_of_rows(table: Table, arm: Column, repeats: str | None) -> tuple[tuple[str, ...], Ints]:
    unnamed = arm.holds("")
    # A rare blank among many names is an entry sent in empty. More suggest merged cells.
    if unnamed.mean() > 0.01 or unnamed[-1] or repeats == "add":
        table.refuse_empty_cells(arm)
    if unnamed.any():
        by_row = [arm.text(index) or f"(row {row})" for index, row in enumerate(table.rows)]
        arm = replace(arm, cells=pd.Series(by_row))
        table.form.append(f"{counted(unnamed.sum(), 'empty name')} replaced by the row number")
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


def _dense(names: tuple[str, ...], payoffs: Floats, counts: Ints, meaning: str) -> Tally:
    starts = np.arange(len(names) + 1) * len(payoffs)
    return Tally(names, np.tile(payoffs, len(names)), counts, starts, meaning)
