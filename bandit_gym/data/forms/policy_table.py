"""A policy as a table: a column for each action, and a row for each decision or each context."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import NUMBER, folded, some
from bandit_gym.data.files.numbers import number_matrix, parse_cell
from bandit_gym.data.files.options import ReadOptions
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.files.sources import is_table
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.protocol import Floats, Ints


def read_policy(data: object, log: DecisionLog) -> tuple[list[str], Floats, Ints, Ints | None]:
    """The actions, their probabilities, each row's number, and the row for each of the log's.

    Columns that the log has too are keys. Without keys, the last of the four is None.
    """
    of_log = {folded(column.name): column for column in log.others}
    is_frame, options = is_table(data), ReadOptions()
    if not is_frame and all(name.lstrip("-").isdigit() for name in log.names):
        options = ReadOptions(header=1)  # numbers over numbers would not pass for a header
    table = read_table(data, options, [*log.names, *of_log])
    table.can_drop_rows = False
    spellings = Counter(map(folded, log.names))
    spelt = {folded(name): name for name in log.names if spellings[folded(name)] == 1}
    table.columns = [replace(each, title=_action_for(each.title, spelt)) for each in table.columns]
    rest = [each for each in table.columns if each.title not in log.places]
    keys = {each: of_log[folded(each.title)] for each in rest if folded(each.title) in of_log}
    remarks = [each for each in rest if not any(map(parse_cell, each.distinct[0]))]
    columns = [each for each in table.columns if each.title and each not in (*keys, *remarks)]
    names = [each.title for each in columns]
    if len(rest) == len(table.columns) or len(set(names)) < len(names):
        raise table.error(
            f"a policy needs one column for each action that it takes, named as in the log: "
            f"{some(log.names)}. {table.listing()}"
        )
    chances = number_matrix(table, columns, empty=0)
    return names, chances, table.rows, _matched(table, log, keys) if keys else None


def _action_for(title: str, spelt: dict[str, str]) -> str:
    """A header may spell an action in another letter case. But -1 is not 1."""
    return title if NUMBER.fullmatch(title) else spelt.get(folded(title), title)


def _index_of(columns: list[Column]) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(
        [
            pd.Categorical.from_codes(each.distinct[1], pd.Index(each.distinct[0]))
            for each in columns
        ]
    )


def _matched(table: RawTable, log: DecisionLog, keys: dict[Column, Column]) -> Ints:
    own, wanted = _index_of(list(keys)), _index_of(list(keys.values()))

    def key(columns: list[Column], index: int) -> str:
        return ", ".join(f"{each.name}={each.text(index)!r}" for each in columns)

    for index in np.flatnonzero(own.duplicated())[:1]:
        raise table.error(
            f"row {table.rows[index]} repeats {key(list(keys), index)}. Give each one row, or "
            "leave such columns out to give a row for each row of the log."
        )
    rows = own.get_indexer(wanted)
    for index in np.flatnonzero(rows < 0)[:1]:
        raise table.error(
            f"it has no row for {key(list(keys.values()), index)}, which is in row "
            f"{log.table.rows[index]} of the log."
        )
    return rows.astype(np.int64)
