"""The finished batches in a results folder."""

import hashlib
import re
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from bandit_gym.errors import InputError
from bandit_gym.race.execute.array_files import read_arrays, write_arrays
from bandit_gym.race.execute.batch import Batch
from bandit_gym.race.execute.saved_runs import SavedRuns
from bandit_gym.race.results.winners import REMATCH
from bandit_gym.race.store.migrations import migrated_batch


def safe_name(label: str, unique: bool = False) -> str:
    """A label as a folder's name on any system. A hash keeps changed names apart."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$', "_", label)
    name = name.encode()[:100].decode(errors="ignore")
    if unique or name != label or not name:
        return f"{name}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
    return name


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def batches_of(self, label: str) -> Path:
        return self.path / "batches" / safe_name(label, unique=True)

    def batch_file(self, label: str, runs: range) -> Path:
        return self.batches_of(label) / f"{runs.start}.npz"

    def read_batch(self, label: str, runs: range) -> Batch | None:
        """A finished batch, or None if it must be played. An empty range takes any length."""
        arrays = read_arrays(self.batch_file(label, runs))
        if not arrays or {*arrays, "run_curves"} != {each.name for each in fields(Batch)}:
            return None
        batch = Batch(**{name: array[()] for name, array in migrated_batch(arrays).items()})
        return batch if runs.stop in (runs.start, runs.start + len(batch.finals)) else None

    def stored_batches(self, label: str) -> tuple[range, ...]:
        files = self.batches_of(label).glob("*.npz")
        starts = sorted(int(file.stem) for file in files if file.stem.isdecimal())
        batches = ((start, self.read_batch(label, range(start, start))) for start in starts)
        return tuple(range(start, start + len(each.finals)) for start, each in batches if each)

    def write_batch(self, label: str, runs: range, batch: Batch) -> None:
        self.batches_of(label).mkdir(parents=True, exist_ok=True)
        write_arrays(vars(batch), self.batch_file(label, runs))

    def saved_runs(self, label: str) -> SavedRuns:
        return SavedRuns(self.batches_of(label))

    def has_runs(self, label: str) -> bool:
        return any(
            any(self.batches_of(name).glob("*.npz")) or self.saved_runs(name).exist()
            for name in (label, label + REMATCH)
        )

    def refuse(self, reason: str, label: str | None = None) -> NoReturn:
        if label is not None:
            reason += f" (to drop its runs, delete its folders in {self.path / 'batches'})"
        raise InputError(
            f"{self.path} holds another race: {reason}. A folder can take only more runs or more"
            " agents; choose another folder"
        )
