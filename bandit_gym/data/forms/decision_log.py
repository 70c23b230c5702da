"""A row per decision: its context, the action taken, the reward, and that action's propensity."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.arguments import number, whole
from bandit_gym.data.files.columns import Column, RawTable, text_of
from bandit_gym.data.files.limits import refuse_past_limit
from bandit_gym.data.files.names import counted, folded, lookalikes, natural_key, quoted, some
from bandit_gym.data.files.numbers import number_matrix, with_one_spelling
from bandit_gym.data.files.options import checked_options, listed
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.forms.arm_rows import results
from bandit_gym.data.forms.examples import coded_features
from bandit_gym.data.forms.roles import USUAL_NAMES, column_among
from bandit_gym.data.forms.selection import select_rows
from bandit_gym.data.forms.units import Units, find_units
from bandit_gym.errors import InputError
from bandit_gym.inference.mismatch import ONE_LOOK_LEVEL, one_look_p
from bandit_gym.inference.off_policy import Outcomes
from bandit_gym.protocol import Floats, Ints

# Folded names, in tiers as `USUAL_NAMES` has them.
LOG_NAMES = {
    "action": ("action actionid chosenaction", "item itemid", *USUAL_NAMES["arm"]),
    "reward": (*USUAL_NAMES["reward"], "clicks conversions"),
    "propensity": (
        "propensity propensities propensityscore pscore actionprob actionprobability loggingprob "
        "loggingprobability",
        "probability prob",
    ),
}
CONTEXT_NAME = re.compile(r"position|slot|context\d*")
UNIFORM = "uniform"
LEAST_PROPENSITY = 1e-30  # so that the squares of weighted rewards stay finite


@dataclass(frozen=True, eq=False)
class DecisionLog:
    table: RawTable
    names: tuple[str, ...]
    """The actions, in sorted order."""
    actions: Ints
    """Each row's place in `names`."""
    rewards: Floats
    propensities: Floats
    context: list[Column]
    categories: list[Column]
    others: list[Column]
    """All that was known before the decision: the context, and the columns with no role."""
    units: Units | None
    """The users, or the like, whose rows are not independent."""
    unit: str
    meaning: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rewards)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.actions, minlength=len(self.names))

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.rewards, self.units.codes if self.units else None)

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def cells(self) -> Ints:
        """A number from 0 that the rows with one context share."""
        cells = np.zeros(len(self), np.int64)
        for column in self.context:
            # Not `distinct`, which would make a text of each of millions of numbers.
            numbers = column.typed
            codes = column.distinct[1] if numbers is None else pd.factorize(numbers)[0] + 1
            cells = pd.factorize(cells * (codes.max() + 1) + codes)[0].astype(np.int64, copy=False)
        return cells

    @cached_property
    def features(self) -> Floats:
        """The context as a row of numbers for each cell. With no context, it is one constant."""
        if not self.context:
            return np.ones((1, 1))
        a_row = np.empty(self.cells.max() + 1, np.int64)
        a_row[self.cells] = np.arange(len(self))
        return coded_features(self.table, self.context, self.categories)[0][a_row]


def read_log(
    data: object,
    *,
    action: str | int | None = None,
    reward: str | int | None = None,
    propensity: str | int | None = None,
    context: object = None,
    user: object = None,
    categories: object = (),
    actions: object = None,
    where: Mapping[Any, Any] | None = None,
    empty: float | None = None,
    **layout: Any,
) -> DecisionLog:
    """Read a path or DataFrame. Columns with the usual names need no arguments."""
    given = {"action": action, "reward": reward, "propensity": propensity}
    usual = [name for tiers in LOG_NAMES.values() for tier in tiers for name in tier.split()]
    table = read_table(data, checked_options(read_log, layout), [*usual, *given.values()])
    select_rows(table, where)
    if len(table.rows) < 2:
        raise table.error("one row is too few to estimate anything from.")
    roles = _roles(table, given)
    known = _context(table, context, list(roles.values()))
    forced = {table.find("categories", name).position for name in listed(categories or ())}
    names, codes = _actions(table, roles["action"], actions)
    rewards = results(table, [roles["reward"]], None if empty is None else number("empty", empty))
    if "propensity" in roles:
        propensities = _propensities(table, roles["propensity"])
    else:
        propensities = np.full(len(codes), 1 / len(names))
    taken = {column.position for column in roles.values()}
    others = [column for column in table.columns if column.position not in taken]
    units = find_units(table, others, codes, rewards[:, 0], user)
    _doubt_uneven_counts(table, _draws(codes, units), len(names), propensities)
    table.doubts += lookalikes(names)

    found: dict[str, object] = given | {role: column.name for role, column in roles.items()}
    settings = ", ".join(f"{role}={name!r}" for role, name in found.items())
    context = some([column.name for column in known], 6) or "none"
    least, most = (f"{each:.4g}" for each in (propensities.min(), propensities.max()))
    spread = f"the propensity {least}" if least == most else f"propensities from {least} to {most}"
    return DecisionLog(
        table,
        names,
        codes,
        rewards[:, 0],
        propensities,
        context=known,
        categories=[column for column in known if column.position in forced],
        others=others,
        units=units,
        unit=roles["reward"].name,
        meaning=(
            f"A row per decision: {settings}.",
            f"Context: {context}.",
            f"{counted(len(names), 'action')}, with {spread}: {some(names, 4)}.",
            *_meaning_of(units),
        ),
    )


def _roles(table: RawTable, given: dict[str, Any]) -> dict[str, Column]:
    """The three columns. A log that is said to be uniform has none for propensities."""
    stated = "If every action was equally likely in every row, say so with propensity='uniform'."
    if isinstance(given["propensity"], float):
        raise InputError(f"propensity names a column; got {given['propensity']}. {stated}")
    wanted = [role for role in given if (role, given[role]) != ("propensity", UNIFORM)]
    found = {role: table.find(role, given[role]) for role in wanted if given[role] is not None}
    if len(set(found.values())) < len(found):
        raise table.error("one column is named for two purposes.")
    for role in (each for each in wanted if each not in found):
        if column := column_among(table, role, LOG_NAMES[role], list(found.values())):
            found[role] = column
        elif role == "propensity":
            raise table.error(
                "it has no column of propensities, the chance that each row's action had of being "
                f"chosen, and no estimate is sound without them. {table.listing()} Name it with "
                f"propensity=. {stated}"
            )
        else:
            raise table.error(f"cannot tell which column is {role}=. {table.listing()}")
    return {role: found[role] for role in wanted}


def _context(table: RawTable, context: object, taken: list[Column]) -> list[Column]:
    if context is None:
        named = (each for each in table.columns if CONTEXT_NAME.fullmatch(folded(each.name)))
        columns = [each for each in named if each not in taken]
    else:
        names = () if context is False else listed(context)
        columns = list(dict.fromkeys(table.find("context", name) for name in names))
    for column in (each for each in columns if each in taken):
        raise table.error(
            f"column {quoted(column.name)} cannot be context, which is known before the decision."
        )
    return [each if each.typed is not None else with_one_spelling(table, each) for each in columns]


def _actions(table: RawTable, column: Column, given: object) -> tuple[tuple[str, ...], Ints]:
    table.refuse_empty_cells(column)
    table.refuse_spreadsheet_errors(column)
    logged, codes = with_one_spelling(table, column).ordered()
    if given is None:
        return logged, codes
    if not np.iterable(given) or isinstance(given, str):
        given = range(count := whole("actions, if it is no list,", given))
        refuse_past_limit("actions=", count, "rows", "Give fewer.")
    places = {name: at for at, name in enumerate(sorted({*map(text_of, given)}, key=natural_key))}
    if missing := [name for name in logged if name not in places]:
        raise table.error(f"actions= must list every action, but lacks {some(missing)}.")
    return tuple(places), np.array([places[name] for name in logged])[codes]


def _propensities(table: RawTable, column: Column) -> Floats:
    as_share = ". If it is in percent, divide the column by 100"
    for text in column.distinct[0] if column.typed is None else ():
        if "%" in text:
            # A spreadsheet saves what it shows, and it shows 0.0125 as 1%.
            raise table.error(
                f"{table.cell(column, column.holds(text).argmax())} holds {quoted(text)}, which is "
                "in percent and may be rounded. Save the column as plain numbers, such as 0.0125."
            )
    values = number_matrix(table, [column])[:, 0]
    for index in np.flatnonzero((values < LEAST_PROPENSITY) | (values > 1))[:1]:
        fault = f"holds {quoted(column.text(index))}, but a propensity is above 0 and at most 1"
        if values[index] > 0:
            fault += as_share if values[index] > 1 else f", and here at least {LEAST_PROPENSITY}"
        raise table.cell_error(column, index, fault)
    return values


def _meaning_of(units: Units | None) -> list[str]:
    if not units:
        return []
    found = f"Column {quoted(units.column.name)} has {counted(units.count, 'unit')}"
    return [f"{found}, and the ranges allow for their repeated rows (user= overrules this)."]


def _draws(actions: Ints, units: Units | None) -> Ints:
    """The actions that were drawn independently: one for each unit, if units keep theirs."""
    if not units or not units.is_assigned:
        return actions
    return actions[np.unique(units.codes, return_index=True)[1]]


def _doubt_uneven_counts(table: RawTable, draws: Ints, count: int, propensities: Floats) -> None:
    """On a log that is wrongly called uniform, the weights alone may show nothing."""
    counts, shares = np.bincount(draws, minlength=count), np.full(count, 1 / count)
    is_uniform = np.ptp(propensities) == 0 and np.isclose(propensities[0], shares[0], 0.02, 0)
    is_testable = is_uniform and len(counts) > 1 and counts.mean() >= 5
    if is_testable and one_look_p(counts.astype(float), shares) < ONE_LOOK_LEVEL:
        table.doubts.append(
            f"The log is said to be uniform, but the actions were drawn from {counts.min():,} to "
            f"{counts.max():,} times, which chance does not explain. Export every decision, with "
            "the chance that its action had."
        )
