"""A table as a finished test: how far it can be trusted, and how a gain over it is declared."""

import numpy as np

from bandit_gym.data import ArmTable
from bandit_gym.errors import InputError
from bandit_gym.inference.hierarchical import (
    PRIOR_EQUAL,
    HierarchicalModel,
    normal_model,
    rate_model,
)
from bandit_gym.tasks.base import Difference

LEAST_WORLDS = 400


def model_of(table: ArmTable) -> HierarchicalModel:
    if len(table.names) < 2:
        raise InputError("means='shrunk' compares arms, and the table has only one")
    if not table.is_rate:
        return normal_model(table.pulls, table.means, table.variances)
    successes = np.rint(table.means * table.pulls)
    return rate_model(successes, table.pulls - successes)


def gain_over(table: ArmTable, model: HierarchicalModel) -> Difference:
    chance, total = model.chance_equal, float(table.means @ table.pulls)
    shown = "below 0.1%" if chance < 0.001 else f"{chance:.1%}"
    earned = f"{total:,.0f}" if abs(total) >= 1000 else f"{total:.4g}"
    return Difference(
        baseline="the test's own split",
        unit=table.unit,
        least_runs=LEAST_WORLDS,
        notes=(
            f"The test itself earned {earned} in {table.pulls.sum():,} pulls.",
            f"The chance that all arms are equal is {shown}, from a prior of {PRIOR_EQUAL:.0%}.",
        ),
        figures={"chance_equal": chance, "prior_chance_equal": PRIOR_EQUAL},
    )
