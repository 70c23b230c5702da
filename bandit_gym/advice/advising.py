"""From a table to advice."""

from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.advice.beliefs import Beliefs, beliefs_of
from bandit_gym.advice.result import Advice
from bandit_gym.arguments import number
from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.files.options import refuse_unknown_settings
from bandit_gym.data.forms.arm_table import ArmTable
from bandit_gym.data.forms.arms import read_arms
from bandit_gym.data.forms.direction import ask_for_direction
from bandit_gym.errors import InputError
from bandit_gym.inference.best_arm import next_shares
from bandit_gym.protocol import Floats
from bandit_gym.report.answers import warn_of
from bandit_gym.verdicts.comparisons import Comparison, mean_sequences
from bandit_gym.verdicts.evidence import Evidence, evidence_of
from bandit_gym.verdicts.split import Plan, arm_named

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
    """Say what a test shows so far, and how to split tomorrow's traffic.

    `data` is a path or a DataFrame, and `how_to_read` is what `Bandit-Data-v0` takes to read it,
    such as `day`, `user` and `better`. Higher means are better unless `better` is "lower".
    `plan` is each arm's planned share, by name or in order. A table without days needs it,
    unless its split is even.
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
    evidence = evidence_of(table, plan, alpha)
    sample, split, doubts = table.sample, evidence.split, evidence.doubts
    if not sample.totals.pulls.all():
        raise InputError(" ".join(doubts))
    beliefs, bounds = beliefs_of(evidence), (0, 1) if table.is_rate else (-np.inf, np.inf)
    low, high = mean_sequences(sample, evidence.dispersion, alpha).clip(*bounds)
    arms: dict[str, Any] = {"name": names, "pulls": sample.totals.pulls.astype(np.int64)}
    arms |= {
        "mean": sample.totals.means,
        "low": low,
        "high": high,
        "chance_best": beliefs.outlook.chance_best,
        "expected_loss": beliefs.outlook.expected_loss,
        "next_share": _next_shares(evidence, beliefs, floor, plan is not None),
    }
    comparison, reach = evidence.against(versus), bounds[1] - bounds[0]
    low, high = comparison.ends(alpha).clip(-reach, reach)
    differences = pd.DataFrame({"name": names, "versus": names[versus]})
    differences = differences.assign(difference=comparison.estimates, low=low, high=high)
    notes = () if doubts else _notes(evidence, comparison)
    warn_of([*doubts, *table.warnings, *notes])
    planned = None if plan is None else split.shares
    return Advice(
        arms=pd.DataFrame(arms),
        differences=differences.drop(index=versus).reset_index(drop=True),
        winner=None if evidence.winner is None else names[evidence.winner],
        doubts=doubts,
        better=table.better or "higher",
        value_remaining=None if doubts else beliefs.outlook.value_remaining,
        chance_equal=beliefs.chance_equal,
        mismatch=None if planned is None else bool(split.doubts),
        mismatch_p=None if planned is None else split.one_look_p,
        mismatch_p_anytime=None if planned is None else split.anytime_p,
        plan=None if planned is None else dict(zip(names, planned.tolist(), strict=True)),
        control=names[versus],
        alpha=alpha,
        floor=floor,
        model=beliefs.model,
        days=len(evidence.days.pulls) if evidence.days else None,
        user=sample.user,
        dispersion=float(np.delete(comparison.dispersion.factors, versus).max()),
        is_rate=table.is_rate,
        unit=table.unit,
        reading=table.reading,
        warnings=(*table.warnings, *notes),
    )


def _next_shares(evidence: Evidence, beliefs: Beliefs, floor: float, has_plan: bool) -> Floats:
    """A table in doubt moves no traffic: the split stays as it was planned, or as it was."""
    if not evidence.doubts:
        return next_shares(beliefs.outlook.chance_best, floor)
    pulls, planned = evidence.table.sample.totals.pulls, evidence.split.shares
    shares = planned if has_plan and planned is not None else pulls / pulls.sum()
    return shares if shares.min() >= floor else next_shares(shares, floor)


def _notes(evidence: Evidence, comparison: Comparison) -> tuple[str, ...]:
    names, notes = evidence.table.names, []
    if evidence.fit:
        notes.append(
            "The split changed from day to day, so the arms' own means and ranges mix different "
            "days. Go by the differences, chances and shares, which compare the arms within days."
        )
    if apart := [names[arm] for arm in np.flatnonzero(np.isnan(comparison.estimates))]:
        notes.append(
            f"{some(apart, 4)} never ran on the same day as {quoted(names[comparison.versus])}, so "
            "that difference is unknown."
        )
    return tuple(notes)


def _read(data: object, how_to_read: dict[str, Any]) -> ArmTable:
    refuse_unknown_settings(how_to_read, advise, read_arms)
    table = read_arms(data, **how_to_read)
    if len(table.names) < 2:
        raise InputError(
            f"advice compares arms, and the table has only {quoted(table.names[0])}. Check arm= "
            "and where=."
        )
    if table.better is None:
        raise InputError(ask_for_direction(table.unit))
    return table
