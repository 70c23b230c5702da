"""A study's figure, and the table of every number that it draws."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from bandit_gym.report.palette import BLACK, LineStyle, styles_for
from bandit_gym.report.plot import tidy
from bandit_gym.studies.claims import Claim, Estimate, Measured, Share
from bandit_gym.studies.lab import Findings

BOUND, EXACT = LineStyle(BLACK, "dashed"), LineStyle(BLACK)
MOST_MARKERS = 30


class Chart:
    def __init__(self, title: str, panels: int) -> None:
        self.figure = Figure(figsize=(max(8, 5 * panels), 4.9), layout="constrained")
        self.figure.suptitle(title, x=0.01, ha="left")
        self.unused = list(self.figure.subplots(1, panels, squeeze=False)[0])
        self.rows: list[pd.DataFrame] = []

    def panel(self, title: str, x: str, y: str, log: str = "") -> None:
        """Start the next panel. `log` names the logarithmic axes."""
        self.axes, self.title = self.unused.pop(0), title
        self.axes.set_title(title, loc="left", fontsize="medium")
        self.axes.set(xlabel=x, ylabel=y, **{f"{axis}scale": "log" for axis in log})
        tidy(self.axes)

    def measured(
        self,
        name: str,
        points: Mapping[Any, Measured],
        style: LineStyle | None = None,
        line: bool = True,
    ) -> None:
        """Measurements with their 95% intervals. An agent's name brings its own style."""
        x, y, error = self.note(name, points)
        colour, dashes = style or styles_for([name])[name]
        if len(x) > MOST_MARKERS:
            self.axes.plot(x, y, color=colour, linestyle=dashes, label=name)
            self.axes.fill_between(
                x, y - 1.96 * error, y + 1.96 * error, color=colour, alpha=0.15, lw=0
            )
        else:
            self.axes.plot(x, y, "o", ms=4, color=colour, ls=dashes if line else "none", label=name)
            self.axes.errorbar(x, y, 1.96 * error, fmt="none", ecolor=colour, elinewidth=1)

    def predicted(self, name: str, points: Mapping[Any, float], style: LineStyle = BOUND) -> None:
        x, y, _ = self.note(name, points)
        self.axes.plot(
            x, y, color=style.color, linestyle=style.linestyle, linewidth=1.2, label=name
        )

    def note(self, name: str, points: Mapping[Any, Measured]) -> tuple[Any, Any, Any]:
        """Add a series to the table of numbers."""
        pairs = [
            (at.value, at.error) if isinstance(at, Estimate | Share) else (at, 0)
            for at in points.values()
        ]
        x, (y, error) = np.array(list(points)), np.array(pairs, float).T
        columns = {"panel": self.title, "series": name, "x": x, "value": y, "standard_error": error}
        self.rows.append(pd.DataFrame(columns))
        return x, y, error

    def findings(self, *claims: Claim) -> Findings:
        for axes in self.figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                label_plainly(axis)
            # Below the panel, where it hides nothing.
            axes.legend(
                loc="upper left",
                bbox_to_anchor=(0, -0.16),
                ncols=2,
                frameon=False,
                fontsize="small",
            )
        return Findings(list(claims), pd.concat(self.rows, ignore_index=True), self.figure)


def label_plainly(axis: Axis) -> None:
    """On a short logarithmic axis, write 20, 50, 100 and not powers of ten."""
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high / low < 300:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_formatter(NullFormatter())
