"""A legend that has room for its agents."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from bandit_gym.fonts import add_fallback_fonts
from bandit_gym.report.figures import TextFigure, is_users, literal, preferred
from bandit_gym.report.looks import Name

MOST_INSIDE, MOST_IN_FULL_SIZE, MOST_LISTED = 10, 17, 120
WIDE_INCHES = 7.5


def add_legend(
    axes: Axes, lines: Sequence[Line2D], names: Sequence[Name], title: str | None = None
) -> None:
    """Beside the axes, if we made them wide or the agents are many. Earlier labels stay in it."""
    earlier = zip(*axes.get_legend_handles_labels(), strict=True)
    entries = [(each, Name(text, True)) for each, text in earlier if each not in lines]
    entries += zip(lines, names, strict=True)
    if hidden := len(entries[MOST_LISTED:]):
        entries[MOST_LISTED:] = [(Line2D([], [], ls=""), Name(f"and {hidden:,} more"))]
    figure: Any = axes.figure.figure
    is_ours, width = isinstance(figure, TextFigure), figure.get_figwidth()
    is_beside = len(entries) > MOST_INSIDE or (is_ours and width > WIDE_INCHES)
    is_beside &= not is_users("legend.loc")
    size = preferred("legend.fontsize", "medium" if len(entries) <= MOST_IN_FULL_SIZE else "small")
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "frameon": False}
    legend = axes.legend(
        [line for line, _ in entries],
        [" "] * len(entries),  # Matplotlib before 3.10 drops a label that starts with "_"
        title=title and literal(title),
        alignment="left",
        fontsize=size,
        handlelength=preferred("legend.handlelength", 3.6),
        ncols=math.ceil(len(entries) / rows_that_fit(axes, size)),
        **(beside if is_beside else {}),
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(name.escaped)
        if "$" in name.text and not (name.has_math or text.get_usetex()):
            text.set(text=name.text, parse_math=False)  # a program reads the name as it was given
    add_fallback_fonts(legend)
    if is_ours and is_beside:
        inches = legend.get_window_extent().width / figure.dpi
        figure.set_figwidth(max(width, inches + min(WIDE_INCHES, 0.65 * width)))


def rows_that_fit(axes: Axes, size: Any) -> int:
    row = FontProperties(size=size).get_size_in_points() * (1.05 + rcParams["legend.labelspacing"])
    return max(int(72 * axes.bbox.height / axes.figure.dpi / row) - 1, 5)
