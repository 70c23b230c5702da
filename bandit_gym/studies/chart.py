"""A study's figure, and the table of every number that it draws."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from bandit_gym.report.agent_styles import built_in_styles
from bandit_gym.report.figures import tidy
from bandit_gym.report.palette import NAMED, LineStyle
from bandit_gym.studies.claims import Measured, as_estimate

MOST_MARKERS = 30


class Chart:
    def __init__(self, title: str, panels: int, rows: int = 1) -> None:
        """`panels` are in each row. Several rows show the same series, and share one legend."""
        self.shares_legend = rows > 1
        self.figure = Figure(figsize=(max(8, 5 * panels), 1.2 + 3.7 * rows), layout="constrained")
        self.figure.suptitle(title, x=0.01, ha="left")
        self.unused = list(self.figure.subplots(rows, panels, squeeze=False).flat)
        self.rows: list[pd.DataFrame] = []

    def panel(self, title: str, x: str, y: str, log: str = "") -> None:
        """Start the next panel. `log` names the logarithmic axes."""
        self.axes, self.title = self.unused.pop(0), title
        self.axes.set_title(title, loc="left", fontsize="medium")
        self.axes.set(xlabel=x, ylabel=y, **{f"{axis}scale": "log" for axis in log})
        tidy(self.axes)

    def measured(self, name: str, points: Mapping[Any, Measured], style: str = "") -> None:
        """Measurements with their 95% intervals. An agent's name brings its own style."""
        x, y, error = self.tabulate(name, points)
        colour, dashes = line_style(style) if style else built_in_styles()[name]
        margin = 1.96 * error
        if len(x) > MOST_MARKERS:
            self.axes.plot(x, y, color=colour, linestyle=dashes, label=name)
            self.axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.15, lw=0)
        else:
            self.axes.plot(x, y, "o", ms=4, color=colour, ls=dashes, label=name)
            self.axes.errorbar(x, y, margin, fmt="none", ecolor=colour, elinewidth=1)

    def predicted(self, name: str, points: Mapping[Any, float], style: str = "black --") -> None:
        x, y, _ = self.tabulate(name, points)
        colour, dashes = line_style(style)
        self.axes.plot(x, y, color=colour, linestyle=dashes, linewidth=1.2, label=name)

    def tabulate(self, name: str, points: Mapping[Any, Measured]) -> tuple[Any, Any, Any]:
        """Add a series to the table of numbers."""
        pairs = [(each.value, each.error) for each in map(as_estimate, points.values())]
        x, (y, error) = np.array(list(points)), np.array(pairs, float).T
        columns = {"panel": self.title, "series": name, "x": x, "value": y, "standard_error": error}
        self.rows.append(pd.DataFrame(columns))
        return x, y, error

    def finish(self) -> None:
        for axes in self.figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                label_plainly(axis)
            if not self.shares_legend:
                # Below the panel, where it hides nothing.
                axes.legend(
                    loc="upper left",
                    bbox_to_anchor=(0, -0.16),
                    ncols=2,
                    frameon=False,
                    fontsize="small",
                )
        if self.shares_legend:
            lines, names = self.axes.get_legend_handles_labels()
            self.figure.legend(
                lines, names, loc="outside lower center", ncols=len(names), frameon=False
            )
        self.numbers = pd.concat(self.rows, ignore_index=True)


def line_style(words: str) -> LineStyle:
    """A colour's name or an agent's, and then any of Matplotlib's line styles: "ucb dotted"."""
    name, *dashes = words.split()
    return LineStyle(NAMED.get(name) or built_in_styles()[name].color, *dashes)


def label_plainly(axis: Axis) -> None:
    """On a short logarithmic axis, write 20, 50, 100 and not powers of ten."""
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high / low < 300:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_formatter(NullFormatter())
