"""A results folder: one race at a time, and its finished batches kept."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bandit_gym.errors import InputError
from bandit_gym.experiment.batch import Batch
from bandit_gym.experiment.manifest import conflict
from bandit_gym.experiment.table_files import (
    MANIFEST,
    RECORD,
    read_arrays,
    read_manifest,
    write_arrays,
    write_manifest,
)
from bandit_gym.experiment.tables import TABLE_NAMES
from bandit_gym.files import PARTIAL

TABLE_FILES = (*(f"{name}.csv" for name in TABLE_NAMES), RECORD)
OUR_FILES = (
    *TABLE_FILES,
    "regret.png",
    "sweep.png",
    "standings.csv",
    "winners.csv",
    "report.html",
    "tensorboard",
    "batches",
)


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
        """A finished batch, or None if it must be played."""
        arrays = read_arrays(self.batch_file(label, runs))
        if not arrays or set(arrays) != {each.name for each in fields(Batch)}:
            return None
        batch = Batch(**{name: array[()] for name, array in arrays.items()})
        return batch if len(batch.finals) == len(runs) else None

    def write_batch(self, label: str, runs: range, batch: Batch) -> None:
        self.batches_of(label).mkdir(parents=True, exist_ok=True)
        write_arrays(vars(batch), self.batch_file(label, runs))

    def require_fit(self, experiment: dict[str, Any]) -> None:
        """Refuse a folder whose contents this race would lose, or mix with its own."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; the results need a folder")
        if not (self.path / MANIFEST).exists():
            for name in (name for name in OUR_FILES if (self.path / name).exists()):
                raise InputError(
                    f"{self.path} already has a {name} of its own; choose another folder"
                )
            return
        old = read_manifest(self.path)
        # A folder from `Results.save` has results but no batches.
        is_saved = (self.path / "summary.csv").exists() and not (self.path / "batches").exists()
        labels = [agent["name"] for agent in old["agents"]]
        played = [each for each in labels if is_saved or any(self.batches_of(each).glob("*.npz"))]
        if played and (reason := conflict(old, experiment, played)):
            raise InputError(
                f"{self.path} holds another race: {reason}. A folder can take only more runs or"
                " more agents; choose another folder"
            )


@contextmanager
def claimed(path: Path, experiment: dict[str, Any]) -> Iterator[Folder]:
    """The folder, made if need be, and held against other processes."""
    folder = Folder(path)
    folder.require_fit(experiment)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is writing to {path}; wait, or choose another") from None
    with lock:
        folder.require_fit(experiment)
        for leftover in path.glob(f"**/.*{PARTIAL}"):
            leftover.unlink()
        write_manifest(experiment, path)
        yield folder
