"""The split that a test was meant to have, against the one that it has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from bandit_gym.arguments import number
from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.files.options import listed
from bandit_gym.data.forms.samples import Sample
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.inference import mismatch
from bandit_gym.protocol import Floats

Plan: TypeAlias = "Mapping[Any, float] | Sequence[float] | Floats | pd.Series[float]"


CAUSE = "Visitors may have been lost or counted twice. Find out why, or correct plan=."


class Split(NamedTuple):
    shares: Floats | None = None
    """Those that the pulls were held to: the plan's, or with no plan and no days, even ones."""
    one_look_p: float | None = None
    anytime_p: float | None = None
    doubts: tuple[str, ...] = ()


def check_split(plan: "Plan | None", names: Sequence[str], sample: Sample) -> Split:
    """A split must be planned, even, or explained by the days."""
    pulls = sample.totals.pulls
    daily = sample.days.pulls if sample.days else sample.daily_pulls
    if len(names) < 2 or (plan is None and daily is not None):
        is_lost = sample.days is None and daily is not None and mismatch.split_varies(daily)
        doubt = (
            "The split changed from day to day, and the table does not give each day's own "
            "results, so the totals compare different days. Export each visitor's final result, "
            "under the day of assignment."
        )
        return Split(doubts=(doubt,) * is_lost)
    shares = np.full(len(names), 1 / len(names)) if plan is None else _shares(plan, names)
    once, anytime = mismatch.one_look_p(pulls, shares), mismatch.anytime_p(pulls, shares)
    split = Split(shares, once, anytime)
    if once < mismatch.ONE_LOOK_LEVEL or anytime < mismatch.ANYTIME_LEVEL:
        found = _worst(names, pulls, shares)
        doubt = f"The split does not fit the plan (p = {once:.2g}): {found}. {CAUSE}"
        if plan is None:
            doubt = (
                f"The split is uneven: {found}. If it changed during the test, the totals compare "
                "different days, so export the dates too. If it was fixed, give it as plan=."
            )
        return split._replace(doubts=(doubt,))
    if daily is not None and mismatch.by_day_p(daily, shares) < mismatch.ANYTIME_LEVEL:
        expected = np.maximum(daily.sum(axis=1, keepdims=True) * shares, 1e-300)
        found = _worst(names, daily[((daily - expected) ** 2 / expected).sum(1).argmax()], shares)
        doubt = f"The split does not fit the plan on every day: on one, {found}. {CAUSE}"
        return split._replace(doubts=(doubt,))
    return split


def _worst(names: Sequence[str], pulls: Floats, shares: Floats) -> str:
    found = pulls / pulls.sum()
    arm = int(np.argmax((found - shares) ** 2 / shares))
    return f"{quoted(names[arm])} has {found[arm]:.2%} of the pulls, not {shares[arm]:.2%}"


def arm_named(argument: str, wanted: object, names: Sequence[str]) -> int:
    name = text_of(wanted)
    if name not in names:
        raise InputError(
            f"{argument} names {wanted!r}, which has no pulls in the table"
            f"{did_you_mean(name, names)} Its arms are {some(names)}."
        )
    return names.index(name)


def _shares(plan: Plan, names: Sequence[str]) -> Floats:
    """Any positive weights will do, such as percentages."""
    if isinstance(plan, Mapping | pd.Series):
        by_arm = {arm_named("plan", name, names): share for name, share in plan.items()}
        if missing := [name for arm, name in enumerate(names) if arm not in by_arm]:
            raise InputError(f"plan gives no share to {some(missing)}")
        weights: tuple[object, ...] = tuple(by_arm[arm] for arm in range(len(names)))
    elif len(weights := listed(plan)) != len(names) or isinstance(plan, set):
        raise InputError(
            f"plan needs a share for each of the {len(names):,} arms, by name or in the order "
            f"{some(names)}; got {plan!r}"
        )
    pairs = zip(names, weights, strict=True)
    shares = np.array([number(f"plan[{name!r}]", each, above=0) for name, each in pairs])
    return np.asarray(shares / shares.sum(), np.float64)
