"""Which arms the terminal and the picture show, and how their numbers are written."""

import pandas as pd

from bandit_gym.advice.fields import AdviceFields
from bandit_gym.report.answers import Amounts

MOST_SHOWN = 12


def shown_arms(advice: AdviceFields) -> pd.DataFrame:
    """All in the table's order, or of many, the control and then the likeliest."""
    if len(advice.arms) <= MOST_SHOWN:
        return advice.arms
    is_control = advice.arms["name"] == advice.control
    others = advice.arms[~is_control].nlargest(MOST_SHOWN - 1, ["chance_best", "mean"])
    return pd.concat([advice.arms[is_control], others])


def amounts_of(advice: AdviceFields) -> Amounts:
    arms = shown_arms(advice)
    return Amounts(float((arms["high"] - arms["low"]).min()), advice.is_rate)


def standing(advice: AdviceFields, low: float, high: float) -> str:
    """What the range of a difference says of an arm, beside the control."""
    if advice.doubts or not (low > 0 or high < 0):
        return "cannot tell"
    return "better" if (low > 0) == (advice.better == "higher") else "worse"


def level(advice: AdviceFields) -> str:
    return f"{100 * (1 - advice.alpha):.12g}%"


def chance(value: float) -> str:
    """Never 0% or 100%, which no table can show."""
    return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"
