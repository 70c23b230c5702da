"""What our figures share: a look that yields to the user's rcParams, and files with real text."""

import io
import warnings
from pathlib import Path
from typing import Any

from matplotlib import rc_context, rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bandit_gym.errors import InputError
from bandit_gym.files import write_whole
from bandit_gym.fonts import add_fallback_fonts
from bandit_gym.report.tex import escaped

SIZE, DPI = (11.5, 5.2), 110
REAL_TEXT = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}
"""Matplotlib's defaults are Type 3 fonts, which many publishers refuse, and outlines."""
FRAME = ("axes.spines.", "axes.grid", "axes.facecolor", "grid.", "xtick.top", "ytick.right")
FORMATS = ("pdf", "svg", "png")


def is_users(key: Any) -> bool:
    """Whether the user has changed this one of the rcParams from Matplotlib's default."""
    return bool(rcParams[key] != rcParamsDefault[key])


def preferred(key: Any, ours: Any) -> Any:
    return rcParams[key] if is_users(key) else ours


class TextFigure(Figure):
    """A figure that finds fonts for its text, which its PDF and SVG files keep as text."""

    def draw(self, renderer: Any) -> None:
        add_fallback_fonts(self)
        super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        settings: Any = {key: preferred(key, ours) for key, ours in REAL_TEXT.items()}
        with rc_context(settings):
            super().savefig(*args, **kwargs)


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    """One that pyplot does not know of."""
    return TextFigure(figsize=size, layout="constrained")


def pyplot_figure(size: tuple[float, float] = SIZE) -> Figure:
    """One that the user asked for, and that `pyplot.show` and notebooks show."""
    from matplotlib import pyplot

    layout = None if is_users("figure.autolayout") else "constrained"
    size = preferred("figure.figsize", size)
    return pyplot.figure(figsize=size, layout=layout, FigureClass=TextFigure)


def tidy(axes: Axes, grid: bool = True) -> None:
    """Our frame and grid, unless the user's style has its own."""
    if any(is_users(key) for key in rcParamsDefault if key.startswith(FRAME)):
        return
    axes.spines[["top", "right"]].set_visible(False)
    if grid:
        axes.grid(color="0.92")
        axes.set_axisbelow(preferred("axes.axisbelow", True))


def literal(text: str) -> str:
    """The text as a label that shows just that.

    `parse_math=False` would stay on the label, and spoil mathematics that the user puts there.
    """
    if rcParams["text.usetex"]:
        return escaped(text)
    return text.replace("$", r"\$") if rcParams["text.parse_math"] else text


def figure_format(path: Path) -> str:
    if (ending := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"a figure's file must end in .pdf, .svg or .png; got {str(path)!r}")
    return ending


def save_figure(figure: Figure, path: Path) -> None:
    write_whole(path, as_bytes(figure, figure_format(path)))


def as_bytes(figure: Figure, format: str = "png") -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that no font has shows as boxes; the tables still have it.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(picture, format=format, dpi=preferred("savefig.dpi", DPI))
    return picture.getvalue()
