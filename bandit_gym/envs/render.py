"""An episode so far, as a bar for each of the most pulled arms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_BARS = 20
NAME_WIDTH = 32
BAR_WIDTH = 40


def as_text(title: str, names: Sequence[str], pulls: NDArray[Any]) -> str:
    """The bars as lines of text."""
    labels, counts = most_pulled(names, pulls)
    width, longest = max(map(len, labels)), max(counts.max(), 1)
    bars = [
        f"{label:<{width}} {count:>9,.0f} {'#' * round(BAR_WIDTH * count / longest)}".rstrip()
        for label, count in zip(labels, counts, strict=True)
    ]
    return "\n".join([title, *bars]) + "\n"


def as_picture(title: str, names: Sequence[str], pulls: NDArray[Any]) -> NDArray[np.uint8]:
    """The bars as an RGB image."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from bandit_gym.fonts import add_fallback_fonts

    labels, counts = most_pulled(names, pulls)
    figure = Figure(figsize=(6.4, 4), dpi=100, layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(labels)), counts, color="#0072B2")
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set(title=title, xlabel="pulls", xlim=(0, 1.05 * max(counts.max(), 1)))
    axes.invert_yaxis()
    add_fallback_fonts(figure)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()


def most_pulled(names: Sequence[str], pulls: NDArray[Any]) -> tuple[list[str], NDArray[Any]]:
    """One-line labels and pulls of the arms that get a bar, in the arms' order."""
    arms = np.sort(np.argsort(-pulls, kind="stable")[:MOST_BARS])
    return [" ".join(names[arm].split())[:NAME_WIDTH] for arm in arms], pulls[arms]
