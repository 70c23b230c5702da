"""An evaluation as a picture: each estimate with its range, and its difference from the control."""

import math
from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bandit_gym.off_policy.fields import EvaluationFields
from bandit_gym.off_policy.words import control_of, shown_rows, verdict
from bandit_gym.report.answers import short_name
from bandit_gym.report.figures import literal, new_figure, tidy
from bandit_gym.report.palette import BLACK, BLUE, GREEN, GREY, RED
from bandit_gym.report.text import one_line

MOST_ROWS, GAP = 50, 0.6
COLOURS = {"better": GREEN, "worse": RED}


def draw(found: EvaluationFields, make_figure: Callable[..., Figure] = new_figure) -> Figure:
    rows, title = shown_rows(found), verdict(found)[0]
    if len(rows) > MOST_ROWS:
        rows = [row for row in rows if row["estimator"] in ("mean", "dr", "replay")]
    if len(rows) > MOST_ROWS:
        title += f" Shown: the first {MOST_ROWS - 1} of {len(rows) - 1:,}."
        rows = rows[:MOST_ROWS]
    figure = make_figure((11.5, 2 + 0.3 * len(rows)))
    values, differences = figure.subplots(1, 2, sharey=True)
    scale, place, previous = 100 if found.is_rate else 1, -GAP, None
    labels: dict[float, str] = {}
    for row in rows:
        is_first, previous = row["policy"] != previous, row["policy"]
        place += 1 + GAP * is_first
        labels[place] = f"{short_name(row['policy'])}:  " * is_first + row["estimator"]
        width = 2.4 if is_first else 1
        colour = BLACK if row is rows[0] else BLUE
        _draw_range(values, place, [row[key] for key in ("value", "low", "high")], colour, width)
        ends = [scale * row[key] for key in ("difference", "low_versus", "high_versus")]
        _draw_range(differences, place, ends, COLOURS.get(row["verdict"], GREY), width)
        if is_first and math.isnan(row["low"]):
            has_value = not math.isnan(row["value"])
            values.annotate(
                "no range" if has_value else "no estimate",
                (row["value"] if has_value else found.logged, place),
                (7, 0),
                textcoords="offset points",
                va="center",
            )
    values.set_yticks(list(labels), list(map(literal, labels.values())))
    values.set_ylim(place + 0.8, 0.2)
    _label_axes(found, values, differences)
    title += " Read the warnings too." if found.warnings else ""
    figure.suptitle(literal(title), x=0.01, ha="left", weight="bold", wrap=False)
    return figure


def _draw_range(axes: Axes, place: float, ends: list[float], colour: str, width: float) -> None:
    value, low, high = ends
    axes.plot([low, high], [place, place], color=colour, linewidth=width)
    axes.plot(value, place, "o", color=colour, markersize=2.5 + 1.7 * width)


def _label_axes(found: EvaluationFields, values: Axes, differences: Axes) -> None:
    unit, title = f"{one_line(found.unit, 40)} per row", "Estimate, with its 95% range"
    panels = (
        (values, found.logged, title, unit),
        (
            differences,
            0,
            f"Difference from {control_of(found)}",
            "percentage points" if found.is_rate else unit,
        ),
    )
    for axes, baseline, heading, label in panels:
        axes.axvline(baseline, color=BLACK, linewidth=0.8)
        axes.set_title(literal(heading), loc="left", fontsize="medium")
        axes.set_xlabel(literal(label))
        tidy(axes, grid=False)
        axes.tick_params(left=False)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if found.is_rate:
        values.xaxis.set_major_formatter(PercentFormatter(1))
