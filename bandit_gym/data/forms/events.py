"""A row per event, such as a view or a click."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import counted, quoted, some
from bandit_gym.data.files.numbers import with_one_spelling
from bandit_gym.data.forms.arm_rows import RowOptions
from bandit_gym.data.forms.arm_table import Arms, ArmTable, table_of_counts
from bandit_gym.data.forms.days import Days, days_of_log
from bandit_gym.data.forms.hints import event_choices
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.samples import Sample, sample_of_units
from bandit_gym.data.forms.selection import rows_holding
from bandit_gym.data.forms.units import Units, find_units
from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Ints


def from_events(
    table: RawTable, roles: Roles, event: Column, words: tuple[object, object], how: RowOptions
) -> ArmTable:
    """`words` are the events that are a trial and a success. With no first, all are trials."""
    trial, success = words
    if success is None:
        raise table.error(f"event= needs successes=. {event_choices(event)}")
    table.refuse_empty_cells(roles.arm)
    table.refuse_empty_cells(event)
    won = rows_holding(table, event, success, "successes")
    tried = np.ones_like(won) if trial is None else rows_holding(table, event, trial, "trials")
    if (tried == won).all():
        raise table.error(f"every trial would be a success. {event_choices(event)}")
    names, arms = with_one_spelling(table, roles.arm).ordered()
    trials, successes = (np.bincount(arms[rows], minlength=len(names)) for rows in (tried, won))
    for arm in np.flatnonzero((successes > trials) | (trials == 0))[:1]:
        raise table.error(
            f"the arm {quoted(names[arm])} has {trials[arm]:,} rows of {trial!r} and "
            f"{successes[arm]:,} of {success!r}. It needs a trial, and one for each success."
        )
    if (others := ~tried & ~won).any():
        texts, codes = event.distinct
        kinds = some([texts[code] for code in np.unique(codes[others])], 4)
        table.left_out.append(f"{counted(others.sum(), 'row')} of other events ({kinds})")
    meaning = f"A row per event: arm={roles.arm.name!r}, event={event.name!r}, "
    meaning += f"{'each row a trial' if trial is None else f'trials={trial!r}'}, "
    meaning += f"successes={success!r}"
    days, by_day = days_of_log(table, roles, how.finds_days, len(names)), {}
    for each in days:
        sums = (each.sums(arms, len(names), rows.astype(np.float64)) for rows in (won, tried))
        if moments := each.rates(table, *sums):
            by_day[each.column.name] = moments
    units, sample = _by_unit(table, roles, arms, (tried, won), days, how.user)
    if dated := (sample.by_day if sample else by_day):
        meaning += f", day={next(iter(dated))!r}"
    daily = days[0].sums(arms, len(names), tried.astype(np.float64)) if days else None
    unit = success if isinstance(success, str) else "success"
    found = Arms(names, f"{meaning}.", unit, by_day, daily_pulls=daily, units=units, sample=sample)
    counts = np.column_stack([trials - successes, successes]).ravel()
    return table_of_counts(table, found, np.array([0.0, 1.0]), counts)


def _by_unit(
    table: RawTable,
    roles: Roles,
    arms: Ints,
    events: tuple[NDArray[np.bool_], NDArray[np.bool_]],
    days: list[Days],
    user: object,
) -> tuple[Units | None, Sample | None]:
    """A unit's mean is its successes over its trials, which stand in different rows."""
    tried, won = events
    units = find_units(table, roles.others(table), arms, won.astype(np.float64), user)
    if units is None or not units.is_assigned:
        return units, None
    cells = pd.factorize(units.codes * (arms.max() + 1) + arms)[0]
    trials, successes = (np.bincount(cells, rows)[cells] for rows in (tried, won))
    if orphans := int(np.count_nonzero(won & (trials == 0))):
        table.doubts.append(
            f"In {counted(orphans, 'row')} of successes, the unit in {quoted(units.column.name)} "
            "has no trial in that arm. Export the trials of every unit, name the right column "
            "with user=, or pass user=False if each trial is a different visitor's."
        )
    rows = Moments(tried.astype(np.float64), successes / np.maximum(trials, 1), np.zeros(len(arms)))
    return units, sample_of_units(units, arms, rows, days)
