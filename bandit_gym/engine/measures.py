"""What is measured of a run."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    name: str
    """Its column in the tables, and the attribute of the goal or task that holds it."""
    label: str
    """Its short name, in headings and legends."""
    better: Literal["lower", "higher"] | None = None
    table: Literal["curves", "progress"] | None = None
    """The table that has its curve. Without one, it is read only when a run ends."""
    is_share: bool = False
    """Whether it counts rounds, and is shown as their share. It then has no column in `runs`."""
    per_round: str | None = None
    """The name of its average over the rounds so far, if TensorBoard shows that in its place."""

    @property
    def error(self) -> str:
        """The column of its standard error."""
        return f"{self.name}_se"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def sign(self) -> int:
        """What it is multiplied by, so that lower is better."""
        return -1 if self.better == "higher" else 1
