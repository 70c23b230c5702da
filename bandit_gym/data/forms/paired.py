"""Tables in which each row holds a treatment beside the control."""

import re

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import folded, quoted
from bandit_gym.data.forms.roles import MEANS, usual_column, usual_names

SIDE = re.compile(r"(?P<stem>.+)[ _.-](?P<side>c|t|control|treatment)", re.IGNORECASE)
CONTROL = "control"


def stack_control(table: RawTable, arm: str | int | None) -> dict[str, str]:
    """Turn columns such as `mean_c` and `mean_t` into rows, with the control's first and once.

    Returns the arm's role if it did so.
    """
    pairs = _pairs(table)
    if not pairs:
        return {}
    named = usual_column(table, "arm", []) if arm is None else table.find("arm", arm)
    size, sides = len(table.rows), {column for pair in pairs.values() for column in pair}
    treatments = named.head(size) if named else ["treatment"] * size
    if named and named.holds(CONTROL).any():
        fault = f"names a treatment {CONTROL!r}, but the control has columns of its own"
        raise table.cell_error(named, named.holds(CONTROL).argmax(), fault)
    arms = pd.Series([CONTROL] * size + treatments, dtype=object)
    position = named.position if named else table.columns[-1].position + 1
    columns = [Column(named.name if named else "arm", position, arms)]
    columns += [_stacked(each.title, each, each) for each in table.columns if each not in sides]
    columns = [each for at, each in enumerate(columns) if not at or each.position != position]
    columns += [_stacked(stem, *pair) for stem, pair in pairs.items()]
    # The control repeats beside each treatment. Columns that describe only the latter may differ.
    of_arm = [each for each in columns[1 : -len(pairs)] if _describes(each, treatments)]
    keys = {each.position: each.distinct[1][:size] for each in columns if each not in of_arm}
    kept = np.append(np.flatnonzero(~pd.DataFrame(keys).duplicated()), np.arange(size, 2 * size))
    table.columns = [each.take(kept) for each in columns]
    table.rows = np.tile(table.rows, 2)[kept]
    example = quoted(next(iter(pairs.values()))[0].name)
    table.notes.append(f"with the control's rows taken once from columns such as {example}")
    return {"arm": columns[0].name}


def _pairs(table: RawTable) -> dict[str, tuple[Column, Column]]:
    """The control's and the treatment's column by their stem, if they hold the results."""
    sides: dict[str, dict[str, Column]] = {}
    for column in table.columns:
        if match := SIDE.fullmatch(column.title):
            sides.setdefault(match["stem"], {})[match["side"][0].lower()] = column
    pairs = {stem: (each["c"], each["t"]) for stem, each in sides.items() if len(each) == 2}
    stems, plain = set(map(folded, pairs)), usual_names("successes") | usual_names("reward")
    has_results = stems & usual_names("trials") and stems & {*MEANS, *usual_names("successes")}
    return pairs if has_results and not table.named(plain) else {}


def _stacked(title: str, control: Column, treatment: Column) -> Column:
    cells = pd.concat([control.cells, treatment.cells], ignore_index=True)
    return Column(title, treatment.position, cells)


def _describes(column: Column, treatments: list[str]) -> bool:
    """Whether it has one value for each treatment, as a second name for it does."""
    codes = column.distinct[1][: len(treatments)].tolist()
    return len(set(zip(treatments, codes, strict=True))) == len(set(treatments)) == len(set(codes))
