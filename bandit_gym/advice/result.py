"""What `advise` returns."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from bandit_gym.report.answer_files import as_json, save_answer
from bandit_gym.report.answers import as_text, how_read

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = ("arms.csv", "differences.csv", "advice.json", "advice.png")
FORMAT = 1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Advice:
    """What a test shows so far. `print` says it in words."""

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

    def __repr__(self) -> str:
        from bandit_gym.advice.words import parts

        return as_text(self.reading, parts(self))

    def _repr_html_(self) -> str:
        from bandit_gym.advice.picture import draw
        from bandit_gym.advice.words import parts, verdict
        from bandit_gym.report.notebook import as_html

        return as_html([how_read(self.reading), *parts(self)], draw(self), verdict(self)[0])

    def plot(self) -> "Figure":
        """Draw the picture on a new pyplot figure. Its `savefig` keeps text as text."""
        from bandit_gym.advice.picture import draw
        from bandit_gym.report.figures import pyplot_figure

        return draw(self, pyplot_figure)

    def to_json(self) -> str:
        """Every field, with a table as a list of rows. What is unknown or unbounded is null."""
        return as_json(self, FORMAT)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the two tables, the JSON and a picture. No file is overwritten."""
        from bandit_gym.advice.picture import draw

        save_answer(self, draw(self), folder, FILES)
