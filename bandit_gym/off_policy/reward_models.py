"""Models q(x, a) of the reward, cross-fitted: row t's is learned without the rows t mod 5.

A user's rows share a fold, or a model could recognise the user and hide the error.
Each model is kept as its departure from the mean reward of its training rows, so that an action
about which it knows nothing gets that mean.
"""

import copy
import pkgutil
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.errors import InputError, no_exit
from bandit_gym.off_policy.targets import Target
from bandit_gym.protocol import Floats, Ints

FOLDS, PRIOR_ROWS, FEWEST_ROWS_TO_FIT = 5, 100, 10
BLOCK = 2**18
"""The most predictions to hold at once."""
Rows: TypeAlias = slice | Ints


class Departures(Protocol):
    def of_logged(self, fold: int) -> Floats:
        """For the action that each row of the fold took."""

    def of_cells(self, fold: int, cells: Ints, chances: Floats) -> Floats:
        """A row for each of these cells. An action with no chance need not be filled in."""


class CrossFit:
    def __init__(self, log: DecisionLog, regressor: Any) -> None:
        self.log = log
        self.folds: list[Rows] = [slice(fold, None, FOLDS) for fold in range(min(FOLDS, len(log)))]
        if log.units and log.units.count >= FOLDS:
            self.folds = [np.flatnonzero(log.units.codes % FOLDS == fold) for fold in range(FOLDS)]
        total, parts = log.rewards.sum(), (log.rewards[rows] for rows in self.folds)
        self.means = [(total - part.sum()) / (len(log) - len(part)) for part in parts]
        self.model: Departures = (
            ShrunkMeans(log, self.folds, self.means)
            if regressor is None
            else Regressions(log, self.folds, self.means, regressor)
        )
        self.of_logged = np.empty(len(log))
        """q(x, a) for the logged action of each row."""
        for fold, rows in enumerate(self.folds):
            self.of_logged[rows] = self.means[fold] + self.model.of_logged(fold)

    def of_target(self, target: Target) -> Floats:
        """Σ π(a|x) q(x, a) for each row, worked out once for each pair of a cell and a case."""
        values, n_cases = np.empty(len(self.log)), len(target.chances)
        step = max(BLOCK // len(self.log.names), 1)
        for fold, rows in enumerate(self.folds):
            keys = self.log.cells[rows] * n_cases + target.cases[rows]
            # With a case for each row, no pair comes twice.
            codes, pairs = (slice(None), keys) if n_cases == len(self.log) else _numbered(keys)
            sums = np.empty(len(pairs))
            for block in (slice(first, first + step) for first in range(0, len(pairs), step)):
                cells, cases = np.divmod(pairs[block], n_cases)
                (places, distinct), chances = _numbered(cells), target.chances.take(cases, axis=0)
                departures = self.model.of_cells(fold, distinct, chances).take(places, axis=0)
                sums[block] = np.einsum("ij,ij->i", departures, chances)
            values[rows] = self.means[fold] + sums[codes]
        return values


class ShrunkMeans:
    """The plain model: (Σr + 100 × the mean) / (count + 100), for each action in each cell."""

    def __init__(self, log: DecisionLog, folds: list[Rows], means: list[float]) -> None:
        n_actions = len(log.names)
        self.codes, pairs = _numbered(log.cells * n_actions + log.actions, sort=True)
        self.folds, self.tables = folds, []
        cells, actions = np.divmod(pairs, n_actions)
        starts = np.append(0, np.bincount(cells).cumsum())
        all_counts, all_sums = np.bincount(self.codes), np.bincount(self.codes, log.rewards)
        for rows, mean in zip(folds, means, strict=True):
            counts = all_counts - np.bincount(self.codes[rows], minlength=len(pairs))
            sums = all_sums - np.bincount(self.codes[rows], log.rewards[rows], len(pairs))
            departures = (sums - counts * mean) / (counts + PRIOR_ROWS)
            # Sparse, since each row may be a cell of its own.
            self.tables.append(
                csr_array((departures, actions, starts), (len(starts) - 1, n_actions))
            )

    def of_logged(self, fold: int) -> Floats:
        return self.tables[fold].data[self.codes[self.folds[fold]]]

    def of_cells(self, fold: int, cells: Ints, chances: Floats) -> Floats:
        return self.tables[fold][cells].toarray()


class Regressions:
    """A copy of the user's regressor for each action, learned from the rows that took it."""

    def __init__(
        self, log: DecisionLog, folds: list[Rows], means: list[float], regressor: Any
    ) -> None:
        self.log, self.folds, self.means = log, folds, means
        self.fitted: dict[tuple[int, int], Any] = {}
        is_classifier = hasattr(regressor, "predict_proba")
        rows_by_action = np.split(np.argsort(log.actions, kind="stable"), log.counts.cumsum()[:-1])
        self.logged, fold_of = np.zeros(len(log)), np.empty(len(log), np.int8)
        for fold, members in enumerate(folds):
            fold_of[members] = fold
        for action, rows in enumerate(rows_by_action):
            features, rewards = log.features[log.cells[rows]], log.rewards[rows]
            for fold in range(len(folds)):
                held_out = fold_of[rows] == fold
                known = rewards[~held_out]
                if len(known) < FEWEST_ROWS_TO_FIT:
                    continue
                if is_classifier and np.ptp(known) == 0:
                    self.fitted[fold, action] = known[0]  # a classifier refuses one class
                else:
                    self.fitted[fold, action] = model = copy.deepcopy(regressor)
                    self.call(model.fit, action, features[~held_out], known)
                self.logged[rows[held_out]] = self.departures(fold, action, features[held_out])

    def of_logged(self, fold: int) -> Floats:
        return self.logged[self.folds[fold]]

    def of_cells(self, fold: int, cells: Ints, chances: Floats) -> Floats:
        values, features = np.zeros((len(cells), len(self.log.names))), self.log.features[cells]
        for action in np.flatnonzero(chances.any(axis=0)).tolist():
            values[:, action] = self.departures(fold, action, features)
        return values

    def departures(self, fold: int, action: int, features: Floats) -> Any:
        model = self.fitted.get((fold, action), self.means[fold])
        values: Any
        if isinstance(model, float):
            values = model
        elif not len(features):
            return 0.0
        elif hasattr(model, "predict_proba"):
            values = self.call(model.predict_proba, action, features) @ model.classes_
        else:
            values = np.ravel(self.call(model.predict, action, features))
        if not np.isfinite(values).all():
            raise InputError(
                f"model= predicts no finite reward for {quoted(self.log.names[action])}"
            )
        return values - self.means[fold]

    @no_exit()
    def call(self, method: Any, action: int, *arrays: Floats) -> Any:
        try:
            return method(*arrays)
        except ValueError as error:
            name = quoted(self.log.names[action])
            raise InputError(f"model= failed on the rows of action {name}: {error}") from error


def _numbered(keys: Ints, sort: bool = False) -> tuple[Ints, Ints]:
    """Each key's place in a list of keys. Small keys are their own places, which saves hashing."""
    if (count := keys.max() + 1) <= len(keys):
        return keys, np.arange(count)
    return pd.factorize(keys, sort=sort)


def checked_regressor(model: Any, seed: int) -> Any:
    """A text such as 'sklearn.linear_model:Ridge' names a class to build with no arguments."""
    if isinstance(model, str):
        try:
            model = pkgutil.resolve_name(model)()
        except (ImportError, AttributeError, ValueError, TypeError) as error:
            raise InputError(
                f"cannot make model={model!r} ({error}). Name a regressor's class, as in "
                "model=sklearn.linear_model:Ridge"
            ) from None
    is_regressor = hasattr(model, "fit") and hasattr(model, "predict")
    if model is not None and (isinstance(model, type) or not is_regressor):
        raise InputError(
            f"model must be an object with fit and predict, as Ridge() is; got {model!r}"
        )
    return None if model is None else _seeded(copy.deepcopy(model), seed)


def _seeded(model: Any, seed: int) -> Any:
    """Fill in each `random_state` that is None, in the model and in its parts, as of a pipeline."""
    state = int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1)
    parts = model.get_params().values() if hasattr(model, "get_params") else ()
    for each in (model, *parts):
        if getattr(each, "random_state", 0) is None:
            each.random_state = state
    return model
