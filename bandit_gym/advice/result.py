"""What `advise` returns."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bandit_gym.advice.fields import AdviceFields
from bandit_gym.advice.words import parts, verdict
from bandit_gym.report.answer_files import as_json, save_answer
from bandit_gym.report.answers import as_text, how_read

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = ("arms.csv", "differences.csv", "advice.json", "advice.png")
FORMAT = 1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Advice(AdviceFields):
    """What a test shows so far. `print` says it in words."""

    def __repr__(self) -> str:
        return as_text(self.reading, parts(self))

    def _repr_html_(self) -> str:
        from bandit_gym.advice.picture import draw
        from bandit_gym.report.notebook import as_html

        return as_html([how_read(self.reading), *parts(self)], draw(self), verdict(self)[0])

    def plot(self) -> "Figure":
        """Draw the picture on a new pyplot figure. Its `savefig` keeps text as text."""
        from bandit_gym.advice.picture import draw
        from bandit_gym.report.figures import pyplot_figure

        return draw(self, pyplot_figure)

    def to_json(self) -> str:
        """Every field, with a table as a list of rows. What is unknown or unbounded is null."""
        return as_json(self, FORMAT)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the two tables, the JSON and a picture. No file is overwritten."""
        from bandit_gym.advice.picture import draw

        save_answer(self, draw(self), folder, FILES)
