"""Choosing the rows of one test from an export that holds several."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import Column, RawTable, text_of
from bandit_gym.data.files.names import counted, folded, lookalikes, quoted, some
from bandit_gym.data.files.numbers import WHOLE, YES_OR_NO, parse_number
from bandit_gym.data.files.options import listed
from bandit_gym.data.forms.roles import Roles
from bandit_gym.errors import InputError, did_you_mean

EXPERIMENT = re.compile(r"(experiment|abtest|metric)(id|name|key)?|(test|exp)(id|name|key)")


def select_rows(table: RawTable, where: object) -> dict[str, object]:
    """Keep the rows that hold the given value, or one of them, in each given column."""
    if where is None:
        return {}
    if not isinstance(where, Mapping):
        raise InputError(
            "where must map columns to the values to keep, as in {'experiment_id': 'signup'}, "
            f"and needs quotes around it in a shell; got {where!r}"
        )
    chosen, kept = {}, np.ones(len(table.rows), bool)
    for name, wanted in where.items():
        column = table.find("where", name)
        kept &= rows_holding(table, column, wanted, "where")
        chosen[column.name] = wanted
    if not kept.any():
        raise table.error(f"no row has all of where={chosen}.")
    if not kept.all():
        table.left_out.append(f"{counted((~kept).sum(), 'row')} outside where={chosen}")
        table.rows, table.columns = table.rows[kept], [each.take(kept) for each in table.columns]
    return chosen


def rows_holding(
    table: RawTable, column: Column, wanted: object, argument: str
) -> NDArray[np.bool_]:
    """The rows with this value, or with one of these. Each must occur."""
    texts, codes = column.distinct
    matches = np.zeros(len(texts), bool)
    for value in listed(wanted):
        found = np.array([_is_spelling(text, value) for text in texts])
        if not found.any():
            raise table.error(
                f"{argument}= asks for {value!r}, which is not in column {quoted(column.name)}"
                f"{did_you_mean(text_of(value), texts[:1000])} It holds {some(texts)}."
            )
        matches |= found
        name = texts[found.argmax()]
        for text in (texts[at] for at in np.flatnonzero(~found)[:1000]):
            if lookalikes([name, text]) and text not in listed(wanted):
                table.doubts.append(
                    f"Column {quoted(column.name)} also holds {quoted(text)}, which {argument}= "
                    f"did not take for {quoted(name)}. Give a list of both if they are the same, "
                    "and rename one if not."
                )
    return matches[codes]


def _is_spelling(text: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return text == str(int(value)) or YES_OR_NO.get(text.casefold()) == value
    whole = WHOLE.fullmatch(text)
    return text_of(value) in (text, whole[1] if whole else text)


def check_experiments(
    table: RawTable, roles: Roles, chosen: dict[str, object], repeats: str | None
) -> None:
    """Refuse to mix several experiments, unless the user asked for it with `repeats`.

    Their arms had different visitors, and sums can favour the arm that lost in each.
    """
    columns = [
        each for each in roles.others(table) if each.name not in chosen and _names_tests(each)
    ]
    if not columns:
        return
    (names, arms), first = roles.arm.distinct, columns[0]
    tests, codes = first.distinct
    pairs = len(pd.unique(codes * len(names) + arms))
    if pairs == len(tests) == len(names) and len(columns) == 1:
        return  # It is the arms by other names.
    example = chosen | {each.name: each.text(0) for each in columns}
    fault = f"column {quoted(first.name)} holds {len(tests):,} values: {some(tests, 4)}"
    remedy = f"Read one at a time, as with where={example}."
    if repeats is None:
        raise table.error(f"{fault}. Their rows must not be mixed. {remedy}")
    table.doubts.append(
        f"Several tests were read as one, which can reverse the winner: {fault}. {remedy}"
    )


def _names_tests(column: Column) -> bool:
    name = folded(column.name)
    if not EXPERIMENT.fullmatch(name) or (name == "metric" and parse_number(column.text(0))):
        return False
    # A value for each row is an id of the row. An empty one may be that of a totals row.
    return 1 < sum(map(bool, column.distinct[0])) < len(column.cells)
