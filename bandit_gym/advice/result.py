"""What `advise` returns."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bandit_gym.csv_files import write_csv
from bandit_gym.errors import InputError
from bandit_gym.files import folder_path, write_whole

FILES = ("arms.csv", "differences.csv", "advice.json", "advice.png")
FORMAT = 1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Advice:
    """What a test shows so far. `print` says it in words."""

    winner: str | None
    """The arm that beats every other at all times at once, or None while the data cannot tell."""
    arms: pd.DataFrame
    """name, pulls, mean, low, high, chance_best, expected_loss, next_share"""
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
    is_rate: bool
    unit: str
    reading: str
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        from bandit_gym.advice.words import in_words

        return in_words(self)

    def to_json(self) -> str:
        """Every field, with a table as a list of rows. What is unknown or unbounded is null."""
        fields = {"format": FORMAT} | {name: _plain(value) for name, value in vars(self).items()}
        return json.dumps(fields, indent=2, allow_nan=False)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the two tables, the JSON and a picture. No file is overwritten."""
        from bandit_gym.advice.picture import as_png

        place = unused_folder(folder)
        picture = as_png(self)
        place.mkdir(parents=True, exist_ok=True)
        arms, differences, summary, image = (place / name for name in FILES)
        write_csv(self.arms, arms)
        write_csv(self.differences, differences)
        write_whole(image, picture)
        write_whole(summary, f"{self.to_json()}\n".encode())


def unused_folder(given: object) -> Path:
    folder = folder_path("the folder to save to", given)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder to save to")
    for path in (folder / name for name in FILES):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists; delete it or choose another folder")
    return folder


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        rows = value.to_dict("records")
        return [{name: _plain(cell) for name, cell in row.items()} for row in rows]
    return None if isinstance(value, float) and not math.isfinite(value) else value
