"""The fields of an evaluation, from which its words and its picture are made."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EvaluationFields:
    summary: pd.DataFrame
    """policy, estimator, value, se, low, high, effective_rows, effective_rewards, max_weight,
    mean_weight. A policy's first row is the one to go by."""
    differences: pd.DataFrame
    """policy, estimator, versus, difference (policy minus versus), se, low, high, verdict.
    The ranges of all the policies hold together."""
    logged: float
    """The log's own mean reward."""
    logged_se: float
    logged_low: float
    logged_high: float
    better: str
    """Which rewards are better: "higher" or "lower"."""
    control: str
    rows: int
    replay_rounds: float | None
    """The number that replay was expected to keep, or None with no agent."""
    clip: float | None
    model: str
    is_rate: bool
    unit: str
    reading: str
    doubts: tuple[str, ...]
    """With any of these, no policy has a range or a verdict."""
    warnings: tuple[str, ...]
    """Remarks that leave the verdicts true, such as why one policy among several has none."""
