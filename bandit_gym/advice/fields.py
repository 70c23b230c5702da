"""The fields of advice, from which its words and its picture are made."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AdviceFields:
    winner: str | None
    """The arm that beats every other at all times at once, or None while the data cannot tell."""
    doubts: tuple[str, ...]
    """Why the table can bear no verdict. With any, there is no winner, `next_share` keeps the split
    as it is, and the ranges and chances are not to be trusted."""
    better: str
    """Which means are better: "higher" or "lower"."""
    arms: pd.DataFrame
    """name, pulls, mean, low, high, chance_best, expected_loss, next_share. Once traffic follows
    `next_share`, the table needs dates."""
    differences: pd.DataFrame
    """name, versus, difference (name minus versus), low, high"""
    value_remaining: float | None
    """With probability 0.95, no arm beats the likeliest by more than this share of its mean."""
    chance_equal: float | None
    """The chance that all arms are equal, from a prior of 0.1. None if the totals mislead."""
    mismatch: bool | None
    """Whether the split does not fit the plan. This and the next three are None with no plan."""
    mismatch_p: float | None
    """For one look."""
    mismatch_p_anytime: float | None
    plan: dict[str, float] | None
    control: str
    alpha: float
    floor: float
    model: str
    """Behind the chances: "independent", "hierarchical" or "within days"."""
    days: int | None
    """The number of days within which the differences are taken."""
    user: str | None
    """The column of the units, if each unit's mean counts as one pull."""
    dispersion: float
    """The largest factor by which swings between days raise the variance of a difference."""
    is_rate: bool
    unit: str
    reading: str
    warnings: tuple[str, ...]
    """Remarks that change no verdict."""
