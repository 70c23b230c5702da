"""Which arms the terminal and the picture show, and how their numbers are written."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from bandit_gym.report.text import decimals, is_ordinary, one_line

if TYPE_CHECKING:
    from bandit_gym.advice.result import Advice

MOST_SHOWN, NAME_WIDTH = 12, 28


def shown_arms(advice: "Advice") -> pd.DataFrame:
    """All in the table's order, or of many, the control and then the likeliest."""
    if len(advice.arms) <= MOST_SHOWN:
        return advice.arms
    is_control = advice.arms["name"] == advice.control
    others = advice.arms[~is_control].nlargest(MOST_SHOWN - 1, ["chance_best", "mean"])
    return pd.concat([advice.arms[is_control], others])


def short_name(name: str) -> str:
    """Long names often differ only at their ends."""
    name, half = one_line(name, len(name) + 1), NAME_WIDTH // 2
    return name if len(name) <= NAME_WIDTH else f"{name[:half]}…{name[1 - half :]}"


def level(advice: "Advice") -> str:
    return f"{100 * (1 - advice.alpha):.12g}%"


def chance(value: float) -> str:
    """Never 0% or 100%, which no table can show."""
    return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"


class Amounts:
    """Writes means and differences to the place that the narrowest range makes worth reading."""

    def __init__(self, advice: "Advice") -> None:
        arms = shown_arms(advice)
        self.scale, self.suffix = (100, "%") if advice.is_rate else (1, "")
        width = self.scale * float((arms["high"] - arms["low"]).min())
        self.places = decimals(width, 3) if is_ordinary(width) else None

    def number(self, value: float, sign: str = "") -> str:
        value *= self.scale
        if not math.isfinite(value):
            return "?"
        if self.places is None:
            return f"{value:{sign}.6g}"
        # The sign of a range's end is the verdict, so a small one is not rounded to 0.
        is_lost = sign and value and not round(value, self.places)
        return f"{value:+.1g}" if is_lost else f"{value:{sign},.{self.places}f}"

    def mean(self, value: float) -> str:
        return self.number(value) + self.suffix
