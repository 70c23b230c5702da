"""Advice as a picture: the means, the differences from the control, and tomorrow's split."""

import textwrap
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bandit_gym.advice.fields import AdviceFields
from bandit_gym.advice.shown import level, shown_arms, standing
from bandit_gym.advice.words import verdict
from bandit_gym.report.answers import short_name
from bandit_gym.report.figures import literal, new_figure, tidy
from bandit_gym.report.palette import BLUE, GREEN, GREY, RED, SKY
from bandit_gym.report.text import one_line


def draw(advice: AdviceFields, make_figure: Callable[..., Figure] = new_figure) -> Figure:
    arms = shown_arms(advice)
    figure = make_figure((11.5, 1.9 + 0.38 * len(arms) + 0.45 * len(advice.doubts[:2])))
    means, differences, shares = figure.subplots(1, 3, sharey=True, width_ratios=[4, 4, 3])
    _draw_means(advice, arms, means)
    _draw_differences(advice, arms, differences)
    _draw_shares(advice, arms, shares)
    names = [literal(short_name(name)) for name in arms["name"]]
    means.set_yticks(range(len(arms)), names)
    means.set_ylim(len(arms) - 0.5, -0.5)
    for axes in figure.axes:
        tidy(axes, grid=False)
        axes.tick_params(left=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    title = verdict(advice)[0]
    if len(arms) < len(advice.arms):
        title += f" Shown: the control and the {len(arms) - 1} likeliest of {len(advice.arms):,}."
    title += " Lower is better." if advice.better == "lower" else ""
    title += "".join(f"\n{textwrap.fill(one_line(each, 400), 105)}" for each in advice.doubts[:2])
    figure.suptitle(literal(title), x=0.01, ha="left", weight="bold")
    return figure


def _draw_means(advice: AdviceFields, arms: pd.DataFrame, axes: Axes) -> None:
    if not advice.doubts:
        axes.hlines(range(len(arms)), arms["low"], arms["high"], BLUE, linewidth=2)
    axes.plot(arms["mean"], range(len(arms)), "o", color=BLUE)
    title = "Mean" if advice.doubts else f"Mean, with its {level(advice)} range"
    axes.set_title(literal(title), loc="left", fontsize="medium")
    axes.set_xlabel(literal(f"{one_line(advice.unit, 40)} per pull"))
    if advice.is_rate:
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_differences(advice: AdviceFields, arms: pd.DataFrame, axes: Axes) -> None:
    found = advice.differences.set_index("name").reindex(arms["name"])
    rows = found[["difference", "low", "high"]].to_numpy(float) * (100 if advice.is_rate else 1)
    axes.axvline(0, color="black", linewidth=0.8)
    for place, (difference, low, high) in enumerate(rows):
        if np.isnan(difference):
            word = "control" if found.index[place] == advice.control else "no day in common"
            axes.annotate(word, (0, place), (4, 0), textcoords="offset points", va="center")
            continue
        colour = {"better": GREEN, "worse": RED}.get(standing(advice, low, high), GREY)
        if not advice.doubts:
            axes.plot([low, high], [place, place], color=colour, linewidth=2)
        axes.plot(difference, place, "o", color=colour)
    title = "Difference from the control" + (", within days" if advice.days else "")
    axes.set_title(title, loc="left", fontsize="medium")
    unit = "percentage points" if advice.is_rate else f"{one_line(advice.unit, 40)} per pull"
    axes.set_xlabel(literal(unit))


def _draw_shares(advice: AdviceFields, arms: pd.DataFrame, axes: Axes) -> None:
    bars = axes.barh(range(len(arms)), arms["next_share"], height=0.55, color=SKY)
    axes.bar_label(bars, [literal(f"{share:.1%}") for share in arms["next_share"]], padding=3)
    axes.set_xlim(0, 1.25 * arms["next_share"].max())
    title = "Tomorrow's split, " + ("if the test goes on" if advice.days else "then export dates")
    axes.set_title(
        "The split stays as it is" if advice.doubts else title, loc="left", fontsize="medium"
    )
    axes.get_xaxis().set_visible(False)
    axes.spines["bottom"].set_visible(False)
