"""The finished runs of batches that are not finished."""

import shutil
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bandit_gym.race.execute.array_files import read_arrays, write_arrays

Rows: TypeAlias = NDArray[np.void]
"""A batch's first runs, with all that each adds to it. So it ends the same after any pause."""


class SavedRuns:
    """In an entry's folder, `250.runs/253.part` has runs from 253 on, of the batch from 250 on."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def folder_of(self, batch: range) -> Path:
        return self.path / f"{batch.start}.runs"

    def read(self, batch: range) -> Rows | None:
        parts, number = [], batch.start
        while arrays := read_arrays(self.folder_of(batch) / f"{number}.part"):
            parts.append(arrays["runs"])
            number += len(arrays["runs"])
        return np.concatenate(parts)[: len(batch)] if parts else None

    def write(self, batch: range, rows: Rows, saved: int) -> None:
        """Add the rows after the first `saved`."""
        if len(rows) > saved:
            (folder := self.folder_of(batch)).mkdir(parents=True, exist_ok=True)
            write_arrays({"runs": rows[saved:]}, folder / f"{batch.start + saved}.part")

    def drop(self, batch: range) -> None:
        shutil.rmtree(self.folder_of(batch), ignore_errors=True)

    def drop_all(self) -> None:
        for folder in self.path.glob("*.runs"):
            shutil.rmtree(folder)

    def exist(self) -> bool:
        return any(self.path.glob("*.runs/*.part"))
