"""A table as a finished test: how far it can be trusted, and how a gain over it is declared."""

from dataclasses import replace

import numpy as np

from bandit_gym.data import ArmTable
from bandit_gym.data.forms.significance import unclear_best_arm, unclear_best_mean
from bandit_gym.inference.hierarchical import (
    PRIOR_EQUAL,
    HierarchicalModel,
    normal_model,
    rate_model,
)
from bandit_gym.inference.moments import Moments, pooled
from bandit_gym.tasks.base import Difference

LEAST_WORLDS = 40
"""One more run falls outside n earlier ones with chance 2 / (n + 1), which must be below 5%."""


def mirrored(table: ArmTable, effective: Moments) -> tuple[ArmTable, Moments]:
    """The same with lower values as higher rewards. Rates stay rates."""
    top = 1.0 if table.is_rate else 0.0
    last = (table.starts[:-1] + table.starts[1:] - 1).repeat(np.diff(table.starts))
    order = last - np.arange(len(last))
    payoffs, counts = top - table.payoffs[order], table.counts[order]
    reading = f"{table.reading}\nLower is better, so a pull pays {top:g} minus its value."
    table = replace(table, payoffs=payoffs, counts=counts, means=top - table.means, reading=reading)
    return table, effective._replace(means=top - effective.means)


def unclear_best_of(table: ArmTable) -> str | None:
    if len(table.payoffs):
        return unclear_best_arm(table.names, table.means, table.payoffs, table.counts, table.starts)
    return unclear_best_mean(table.names, table.pulls, table.means, table.variances)


def model_of(table: ArmTable, effective: Moments) -> HierarchicalModel | None:
    """None if no arms can differ, since the table has only one arm or only one reward."""
    pulls, means, variances = effective.pulls, effective.means, effective.variances
    if len(table.names) < 2 or (len(table.payoffs) and np.ptp(table.payoffs) == 0):
        return None
    if table.is_rate:
        successes = np.round(means.clip(0, 1) * pulls, 6)
        return rate_model(successes, (pulls - successes).clip(0))
    varies = np.add.reduceat(table.counts > 0, table.starts[:-1]) > 1 if len(table.counts) else True
    if len(table.counts) and not (varies & (variances > 0)).any():
        # No arm shows the noise, so allow for as much as there would be if the arms were equal.
        rows = Moments(table.pulls.astype(np.float64), table.means, np.zeros(len(pulls)))
        noise = pooled(rows, np.zeros(len(pulls), np.int64), (1,)).variances[0]
        return normal_model(pulls, means, np.full(len(pulls), noise), noise)
    return normal_model(pulls, means, variances)


def gain_over(table: ArmTable, chance_equal: float, has_doubts: bool) -> Difference:
    """`table` is as it was read, whichever way is better."""
    gain = Difference("the test's own split", LEAST_WORLDS, table.unit, table.better == "lower")
    if has_doubts:
        return gain
    total, verb = float(table.means @ table.pulls), "had" if gain.is_drop else "earned"
    earned = f"{total:,.0f}" if abs(total) >= 1000 else f"{total:.4g}"
    shown = "below 0.1%" if chance_equal < 0.001 else f"{chance_equal:.1%}"
    notes = (
        f"The test itself {verb} {earned} in {table.pulls.sum():,} pulls.",
        f"The chance that all arms are equal is {shown}, from a prior of {PRIOR_EQUAL:.0%}.",
    )
    figures = {"chance_equal": chance_equal, "prior_chance_equal": PRIOR_EQUAL}
    return replace(gain, notes=notes[: 1 if chance_equal == 1 else 2], figures=figures)
