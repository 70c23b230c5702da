"""A fixed policy, in any of its forms, as the chance of each action in each row of a log."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.names import counted, some
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.data.forms.policy_table import read_policy
from bandit_gym.errors import InputError
from bandit_gym.off_policy.rows import rows_of
from bandit_gym.protocol import Floats, Ints

ROUNDING_OF_SUMS = 0.0101  # three times 0.33 will do


@dataclass(frozen=True, eq=False)
class Target:
    chances: Floats
    """A row for each case that the policy tells apart, and a column for each action of the log."""
    cases: Ints
    """The case of each row of the log."""
    unknown: tuple[str, ...] = ()
    """Actions that it takes and the log does not list. They have what a case leaves of 1."""

    def weights(self, log: DecisionLog) -> Floats:
        return self.chances[self.cases, log.actions] / log.propensities

    def unlogged(self, log: DecisionLog) -> tuple[list[str], float]:
        """The actions that it takes and the logger never did, and their share of its decisions."""
        if log.counts.all() and not self.unknown:
            return [], 0.0
        shares = np.bincount(self.cases, minlength=len(self.chances)) @ self.chances / len(log)
        listed = [log.names[at] for at in np.flatnonzero((log.counts == 0) & (shares > 0))]
        return [*listed, *self.unknown], max(1 - float(shares @ (log.counts > 0)), 0)


def constant(answer: object, log: DecisionLog) -> Target:
    """The same action, or the same chances, in every row."""
    chances, unknown = _chances_in(answer, log)
    return _checked(chances[None], _one_case(log), unknown, np.array([sum(unknown.values())]), None)


def from_array(given: Any, log: DecisionLog) -> Target:
    """A chance for each action in sorted order: once, or in a row for each row of the log."""
    chances = _in_order(given, log, most_dimensions=2)
    if chances.ndim == 1:
        return constant(chances, log)
    return _checked(chances, _row_by_row(len(chances), log), (), 0, range(len(chances)))


def from_table(data: object, log: DecisionLog) -> Target:
    """A path or DataFrame whose columns are named after the actions."""
    if isinstance(data, pd.DataFrame) and isinstance(data.columns, pd.RangeIndex):
        is_unnamed = data.columns.equals(pd.RangeIndex(len(log.names))) and not any(
            data.index.names
        )
        if is_unnamed:
            return from_array(data, log)
    names, given, numbers, cases = read_policy(data, log)
    places = np.array([log.places.get(name, -1) for name in names])
    chances, outside = np.zeros((len(given), len(log.names))), given[:, places < 0]
    chances[:, places[places >= 0]] = given[:, places >= 0]
    unknown = np.array(names)[places < 0][outside.any(axis=0)].tolist()
    cases = _row_by_row(len(given), log) if cases is None else cases
    return _checked(chances, cases, unknown, outside.sum(axis=1), numbers)


def from_function(function: Callable[[Any], Any], log: DecisionLog, label: str) -> Target:
    """It is asked about every row. Rows with the same answer are one case."""
    case_of: dict[object, int] = {}
    distinct: list[tuple[Floats, dict[str, float]]] = []
    cases, numbers = np.empty(len(log), np.int64), []
    for index, row in enumerate(rows_of(log)):
        try:
            answer = function(row)
        except (Exception, SystemExit) as error:
            from bandit_gym.engine.faults import fault

            raise fault(label, f"row {log.table.rows[index]}", error) from None
        try:
            cases[index] = case = case_of.setdefault(_key_of(answer, log), len(case_of))
            if case == len(distinct):
                distinct.append(_chances_in(answer, log))
                numbers.append(log.table.rows[index])
        except InputError as error:
            raise InputError(f"in row {log.table.rows[index]}, {error}") from None
    chances, unknown = zip(*distinct, strict=True)
    outside = np.array([sum(each.values()) for each in unknown])
    names = dict.fromkeys(name for each in unknown for name in each)
    return _checked(np.array(chances), cases, names, outside, numbers)


def _key_of(answer: Any, log: DecisionLog) -> object:
    if isinstance(answer, Mapping | pd.Series):
        return repr(dict(answer))
    if isinstance(answer, str) or not np.iterable(answer):
        return answer
    return _in_order(answer, log).tobytes()


def _chances_in(answer: Any, log: DecisionLog) -> tuple[Floats, dict[str, float]]:
    """The chances of the log's actions, and those of others by name."""
    if isinstance(answer, pd.Series) and answer.index.equals(pd.RangeIndex(len(log.names))):
        answer = answer.to_numpy()
    if isinstance(answer, str) or not np.iterable(answer):
        answer = {answer: 1.0}
    if not isinstance(answer, Mapping | pd.Series):
        return _in_order(answer, log), {}
    chances, unknown = np.zeros(len(log.names)), {}
    for action, chance in answer.items():
        is_flag = isinstance(action, bool | np.bool_) and str(action) not in log.places
        name = text_of(int(bool(action)) if is_flag else action)
        if not name or not isinstance(chance, int | float | np.number) or not chance >= 0:
            raise InputError(
                "a policy gives an action, or a probability for each action; got "
                f"{reprlib.repr(action)}{f' with {reprlib.repr(chance)}' if name else ''}"
            )
        if name in log.places:
            chances[log.places[name]] += chance
        elif chance:
            unknown[name] = float(chance)
    return chances, unknown


def _in_order(given: Any, log: DecisionLog, most_dimensions: int = 1) -> Floats:
    try:
        chances = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"probabilities must be numbers; got {reprlib.repr(given)}") from None
    if chances.ndim > most_dimensions or chances.shape[-1:] != (len(log.names),):
        raise InputError(
            f"the probabilities have the shape {chances.shape}, but the log has "
            f"{counted(len(log.names), 'action')}: {some(log.names)}. If there are more, which it "
            "never took, list all with actions=."
        )
    return chances


def _one_case(log: DecisionLog) -> Ints:
    return np.broadcast_to(np.int64(0), len(log))


def _row_by_row(count: int, log: DecisionLog) -> Ints:
    if count not in (1, len(log)):
        raise InputError(
            f"it has {counted(count, 'row')}, and the log as read has {len(log):,}. Give a row for "
            "each, or one row for all, or add a column of the log to match the rows by."
        )
    return np.arange(count) if count > 1 else _one_case(log)


def _checked(
    chances: Floats, cases: Ints, unknown: Any, outside: Any, numbers: Sequence[int] | Ints | None
) -> Target:
    """`outside` is each case's chance of the `unknown` actions. Messages call it by its number."""
    sums = chances @ np.ones(chances.shape[1]) + outside
    is_wrong = ~(np.abs(sums - 1) <= ROUNDING_OF_SUMS) | (np.asarray(outside) < 0)
    if is_wrong.any() or chances.min() < 0:
        case = int((is_wrong | (chances.min(axis=1) < 0)).argmax())
        fault = "one is negative" if chances[case].min() < 0 else f"they add up to {sums[case]:.6g}"
        where = "" if numbers is None else f" in row {numbers[case]}"
        stray = f" The log has no action {some(list(unknown), 4)}." if unknown else ""
        raise InputError(
            f"probabilities are at least 0 and add up to 1, but{where} {fault}.{stray}"
        )
    is_rounded = np.abs(sums - 1).max() > 1e-12
    return Target(chances / sums[:, None] if is_rounded else chances, cases, tuple(unknown))
