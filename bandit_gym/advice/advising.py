"""From a table to advice."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.advice.beliefs import beliefs_of
from bandit_gym.advice.comparisons import Comparisons
from bandit_gym.advice.plan import Plan, arm_named, check_split
from bandit_gym.advice.result import Advice
from bandit_gym.arguments import number
from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.files.options import refuse_unknown_settings
from bandit_gym.data.forms.arm_table import ArmTable
from bandit_gym.data.forms.arms import read_arms
from bandit_gym.errors import DataWarning, InputError
from bandit_gym.inference.best_arm import next_shares

EXPLORED_SHARE = 0.1


def advise(
    data: object,
    *,
    plan: "Plan | None" = None,
    floor: float | None = None,
    alpha: float = 0.05,
    control: str | int | None = None,
    **how_to_read: Any,
) -> Advice:
    """Say what a test shows so far, and how to split tomorrow's traffic. Higher means are better.

    `data` is a path or a DataFrame, and `how_to_read` is what `Bandit-Data-v0` takes to read it.
    `plan` is each arm's planned share, by name or in order; with it, the split is checked.
    `floor` is the least share of any arm tomorrow, by default a tenth of an even share.
    Each interval holds at all times at once with probability 1 - `alpha`.
    `control` names the arm that the others are compared with, by default the first.
    """
    alpha = number("alpha", alpha, least=1e-12, most=0.5)
    table = _read(data, how_to_read)
    names, n_arms = table.names, len(table.names)
    floor = EXPLORED_SHARE / n_arms if floor is None else number("floor", floor, least=0)
    if floor * n_arms > 1 + 1e-9:
        raise InputError(
            f"floor is a share for each arm, so with {n_arms:,} arms it can be at most "
            f"{1 / n_arms:.4g}; got {floor:g}"
        )
    versus = 0 if control is None else arm_named("control", control, names)
    split = None if plan is None else check_split(plan, names, table.pulls)
    comparisons, beliefs = Comparisons(table), beliefs_of(table)
    low, high = comparisons.sequences(alpha)
    arms = {"name": names, "pulls": table.pulls, "mean": table.means, "low": low, "high": high}
    arms |= {
        "chance_best": beliefs.outlook.chance_best,
        "expected_loss": beliefs.outlook.expected_loss,
        "next_share": next_shares(beliefs.outlook.chance_best, floor),
    }
    difference, low, high = comparisons.differences(versus, alpha)
    differences = pd.DataFrame(
        {"name": names, "versus": names[versus], "difference": difference, "low": low, "high": high}
    )
    mismatch = split.warnings if split else ()
    leader = int(beliefs.means.argmax())
    has_won = not mismatch and comparisons.beats_all(leader, alpha)
    notes = [*mismatch, *table.doubts, *table.warnings, *beliefs.warnings]
    if apart := [names[arm] for arm in np.flatnonzero(np.isnan(difference))]:
        notes.append(
            f"{some(apart, 4)} never ran on the same day as {quoted(names[versus])}, so the "
            "difference is unknown. day=False compares the totals, which any drift misleads."
        )
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=2)
    return Advice(
        arms=pd.DataFrame(arms),
        differences=differences.drop(index=versus).reset_index(drop=True),
        winner=names[leader] if has_won else None,
        value_remaining=beliefs.outlook.value_remaining,
        chance_equal=beliefs.chance_equal,
        mismatch=bool(mismatch) if split else None,
        mismatch_p=split.one_look_p if split else None,
        mismatch_p_anytime=split.anytime_p if split else None,
        plan=split.shares if split else None,
        control=names[versus],
        alpha=alpha,
        floor=floor,
        model=beliefs.model,
        days=len(table.days.pulls) if table.days else None,
        is_rate=table.is_rate,
        unit=table.unit,
        reading=table.reading,
        warnings=tuple(notes),
    )


def _read(data: object, how_to_read: dict[str, Any]) -> ArmTable:
    refuse_unknown_settings(how_to_read, advise, read_arms)
    table = read_arms(data, **how_to_read)
    if len(table.names) < 2:
        raise InputError(
            f"advice compares arms, and the table has only {quoted(table.names[0])}. Check arm= "
            "and where=."
        )
    return table
