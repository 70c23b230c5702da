"""A row a round and a column an arm, as a matrix of rewards."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_gym.arguments import one_of
from bandit_gym.data.files.columns import SPREADSHEET_ERROR, Column, RawTable
from bandit_gym.data.files.names import counted, quoted, some
from bandit_gym.data.files.numbers import YES_OR_NO, number_matrix
from bandit_gym.data.files.options import checked_options
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.forms.digest import digest_of
from bandit_gym.data.forms.forecasts import separate_truth, truth_column
from bandit_gym.data.forms.index_columns import (
    ambiguous_column,
    leave_out_indexes,
    refuse_indexes_among_arms,
)
from bandit_gym.data.forms.time_order import is_newest_first
from bandit_gym.data.forms.totals import SUMMARY, refuse_total_columns, without_totals
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats

MEANINGS = {
    "reward": "Cells are rewards.",
    "loss": "Cells are losses; a reward is minus the loss.",
    "price": "Cells are prices; a reward is the return since the row before.",
}


@dataclass(frozen=True, eq=False)
class RoundTable:
    """What every arm paid in every round."""

    names: tuple[str, ...]
    rewards: Floats
    """A row a round and a column an arm. Higher is better."""
    forecasts: Floats | None
    """With `truth`, the cells themselves."""
    truth: Floats | None
    reading: str
    digest: str


def read_rounds(
    data: object, *, values: str = "reward", truth: object = None, **layout: Any
) -> RoundTable:
    """Read a path or DataFrame whose `values` are "reward", "loss" or "price".

    With `truth` they are forecasts, and a reward is minus the squared error. It is a column's
    name, or a path, DataFrame, Series or array with one value for each row.
    """
    options = checked_options(read_rounds, layout)
    meaning = MEANINGS[one_of("values", values, list(MEANINGS))]
    if truth is not None and values != "reward":
        raise InputError(f"truth= makes the cells forecasts, so values={values!r} does not apply.")
    table = read_table(data, options, [truth] if isinstance(truth, str) else [])
    target = truth_column(table, truth)
    everything = list(table.columns)
    arms = _arm_columns(table, [column for column in everything if column is not target])
    refuse_indexes_among_arms(table, arms, prices=values == "price")
    labels = [column for column in everything if column not in arms and column is not target]
    read = [*arms, target] if target else arms
    cells = number_matrix(table, read, advice=", or leave the column out with drop={name}")
    rows = table.rows
    cells = without_totals(table, cells, labels, least=3)
    labels = [column.take(np.isin(rows, table.rows)) for column in labels]
    refuse_total_columns(table, arms, cells[:, : len(arms)])
    forecasts = actual = None
    with np.errstate(over="ignore"):
        if truth is not None:
            forecasts = np.ascontiguousarray(cells[:, : len(arms)])
            if target:
                actual, origin = cells[:, -1].copy(), f"column {quoted(target.name)}"
            else:
                actual, origin = separate_truth(table, truth, labels)
            meaning = f"Cells are forecasts of {origin}; a reward is minus the squared error."
            rewards = 0.0 - (forecasts - actual[:, None]) ** 2
        elif values == "price":
            rewards = _returns(table, arms, labels, cells)
        else:
            rewards = 0.0 - cells if values == "loss" else cells
    if not np.isfinite(rewards).all():
        raise table.error("its numbers are so large that the rewards overflow. Scale them down.")
    names = tuple(column.name for column in arms)
    found = f"{counted(len(rewards), 'round')} and {counted(len(names), 'arm')}: {some(names)}."
    digest = digest_of(names, rewards, *(each for each in (forecasts, actual) if each is not None))
    return RoundTable(names, rewards, forecasts, actual, table.reading(meaning, found), digest)


def _arm_columns(table: RawTable, candidates: list[Column]) -> list[Column]:
    kept = table.kept()
    arms = leave_out_indexes(table, candidates, times=True)
    for column in list(filter(_is_words, arms)):
        table.leave_out_column(column, "text")
        arms.remove(column)
    if not arms:
        left_out = f"Left out: {'; '.join(table.left_out) or 'nothing'}."
        raise table.error(f"no column of numbers is left to be an arm. {left_out}")
    first_called: dict[str, Column] = {}
    for column in arms:
        if SUMMARY.fullmatch(column.title) and column is arms[-1] and column not in kept:
            raise ambiguous_column(table, column, f"is called {quoted(column.title)}")
        if (first := first_called.setdefault(column.name, column)) is not column:
            raise table.error(
                f"columns {first.position} and {column.position} are both called "
                f"{quoted(column.name)}. Rename one, or leave it out with drop={column.position}."
            )
    return arms


def _is_words(column: Column) -> bool:
    """Whether it holds remarks or names. A digit, or errors alone, make it a column of numbers."""
    if column.typed is not None:
        return False
    texts = [text for text in column.distinct[0] if text]
    if all(map(SPREADSHEET_ERROR.fullmatch, texts)):
        return False
    answers = sum(text.casefold() in YES_OR_NO for text in texts)
    return 2 * answers <= len(texts) and not any(map(str.isdigit, "".join(texts)))


def _returns(table: RawTable, arms: list[Column], labels: list[Column], prices: Floats) -> Floats:
    for index, arm in np.argwhere(prices <= 0)[:1]:
        fault = f"holds a price of {prices[index, arm]:g}, but prices must be above zero"
        advice = f", or leave the column out with drop={arms[arm].name!r}"
        raise table.cell_error(arms[arm], index, fault, advice)
    if len(prices) < 2:
        raise table.error("a return needs two rows of prices, and there is one.")
    if is_newest_first(table, labels):
        table.notes.append("newest first, so read from the bottom up")
        prices = prices[::-1]
    return np.ascontiguousarray(prices[1:] / prices[:-1] - 1)
