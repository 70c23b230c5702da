"""The split that a test was meant to have, against the one that it has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from bandit_gym.arguments import number
from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.files.options import listed
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.inference import mismatch
from bandit_gym.protocol import Floats, Ints

Plan: TypeAlias = "Mapping[Any, float] | Sequence[float] | Floats | pd.Series[float]"


class Split(NamedTuple):
    shares: dict[str, float]
    one_look_p: float
    anytime_p: float
    warnings: tuple[str, ...]


def check_split(plan: Plan, names: Sequence[str], pulls: Ints) -> Split:
    shares = _shares(plan, names)
    sizes = pulls.astype(np.float64)
    once, anytime = mismatch.one_look_p(sizes, shares), mismatch.anytime_p(sizes, shares)
    found, warnings = pulls / pulls.sum(), []
    if once < mismatch.ONE_LOOK_LEVEL or anytime < mismatch.ANYTIME_LEVEL:
        worst = int(np.argmax((found - shares) ** 2 / shares))
        warnings.append(
            f"The split does not fit the plan (p = {once:.2g}): {quoted(names[worst])} has "
            f"{found[worst]:.2%} of the pulls, not {shares[worst]:.2%}. Visitors may have been "
            "lost or counted twice, so no winner is named."
        )
    return Split(dict(zip(names, shares.tolist(), strict=True)), once, anytime, tuple(warnings))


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
