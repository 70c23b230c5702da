"""Each run's curve, for quantile bands: in the batches or, in a saved copy, in one file."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from bandit_gym.race.execute.array_files import read_arrays, write_arrays
from bandit_gym.race.execute.batch import ByMeasure
from bandit_gym.race.plan.run_curves import kept_checkpoints
from bandit_gym.race.results.standings import rows_by_name
from bandit_gym.race.results.tables import Tables
from bandit_gym.race.store.folder import Folder
from bandit_gym.race.store.table_files import RUN_CURVES


def array_names(tables: Tables) -> dict[str, str]:
    """An agent's own name may not fit in an archive."""
    return {each["name"]: f"agent_{at}" for at, each in enumerate(tables.experiment["agents"])}


def write_run_curves(tables: Tables, folder: Path) -> None:
    if tables.run_curves:
        keys = array_names(tables)
        arrays = {keys[name]: curves for name, curves in tables.run_curves.items()}
        write_arrays(arrays, folder / RUN_CURVES)


class StoredRunCurves(Mapping[str, ByMeasure]):
    """Reads the folder when first used, since the curves are large and few figures need them."""

    def __init__(self, tables: Tables, folder: Path) -> None:
        self.tables, self.folder = tables, Folder(folder.absolute())

    def __getitem__(self, name: str) -> ByMeasure:
        return self.found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.found)

    def __len__(self) -> int:
        return len(self.found)

    @cached_property
    def found(self) -> dict[str, ByMeasure]:
        """Only those that end where the tables' runs do: the folder may have changed since."""
        tables, found = self.tables, {}
        saved, keys = read_arrays(self.folder.path / RUN_CURVES) or {}, array_names(tables)
        rounds = rows_by_name(tables.curves, tables.experiment)
        for name, runs in rows_by_name(tables.runs, tables.experiment).items():
            curves = saved[keys[name]] if keys[name] in saved else self.in_batches(name, len(runs))
            shape = len(runs), len(rounds[name].iloc[kept_checkpoints(len(rounds[name]))])
            if (
                curves is not None
                and curves.shape == shape
                and all(
                    np.allclose(curves[each][:, -1], runs[each], 1e-9, 0, equal_nan=True)
                    for each in curves.dtype.names or ()
                )
            ):
                found[name] = curves
        return found

    def in_batches(self, name: str, runs: int) -> ByMeasure | None:
        parts, done = [], 0
        while done < runs:
            batch = self.folder.read_batch(name, range(done, done))
            if batch is None or not batch.run_curves.size:
                return None
            parts.append(batch.run_curves)
            done += len(batch.run_curves)
        return np.concatenate(parts)[:runs]
