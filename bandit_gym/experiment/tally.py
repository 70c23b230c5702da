"""Merging an entry's batches, always in the same order, so that the sums have the same bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_gym.engine.player import marks_for
from bandit_gym.experiment.batch import Batch
from bandit_gym.experiment.race import Entry
from bandit_gym.protocol import Floats


class Tally:
    """The fields of `Batch`, over all runs merged so far."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.marks = marks_for(entry.task.horizon)
        self.runs_in = self.runs_merged = 0
        self.early: dict[int, Batch] = {}
        self.finals = np.empty((entry.runs, 2))
        self.means = np.zeros((len(self.marks), 3))
        self.squares = np.zeros((len(self.marks), 3))
        self.pulls = np.zeros(entry.task.n_arms)
        self.bound = self.seconds = 0.0
        self.actions: list[NDArray[Any]] = []
        self.rewards: list[Floats] = []

    def add(self, runs: range, batch: Batch) -> None:
        self.runs_in += len(runs)
        self.early[runs.start] = batch
        while self.runs_merged in self.early:
            self.merge(self.early.pop(self.runs_merged))

    def merge(self, batch: Batch) -> None:
        before, added = self.runs_merged, len(batch.finals)
        self.runs_merged += added
        # Chan, Golub and LeVeque's update keeps its accuracy when means dwarf the spread.
        shift = batch.means - self.means
        self.means += shift * (added / self.runs_merged)
        self.squares += batch.squares + shift**2 * (before * added / self.runs_merged)
        self.finals[before : self.runs_merged] = batch.finals
        self.pulls += batch.pulls
        self.bound += batch.bound
        self.seconds += batch.seconds
        if batch.rewards.size:
            self.actions.append(batch.actions)
            self.rewards.append(batch.rewards)

    def standard_errors(self) -> Floats:
        """Of `means`. One run has none."""
        runs = self.runs_merged
        if runs < 2:
            return np.full_like(self.means, np.nan)
        return np.sqrt(self.squares / (runs - 1) / runs)
