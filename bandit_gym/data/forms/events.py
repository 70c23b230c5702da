"""A row per event, such as a view or a click."""

import numpy as np

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import counted, quoted, some
from bandit_gym.data.files.numbers import with_one_spelling
from bandit_gym.data.forms.arm_rows import RowOptions
from bandit_gym.data.forms.arm_table import Arms, ArmTable, table_of_counts
from bandit_gym.data.forms.days import days_of_log
from bandit_gym.data.forms.hints import event_choices
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.selection import rows_holding
from bandit_gym.data.forms.users import warn_of_repeated_users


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
    if not warn_of_repeated_users(table, roles, arms, tried):
        warn_of_repeated_users(table, roles, arms, won)
    meaning = f"A row per event: arm={roles.arm.name!r}, event={event.name!r}, "
    meaning += f"{'each row a trial' if trial is None else f'trials={trial!r}'}, "
    meaning, moments = f"{meaning}successes={success!r}", None
    days = days_of_log(table, roles, how.finds_days)
    if days and days.fit(table, len(names)):
        sums = (days.sums(arms, len(names), each.astype(np.float64)) for each in (won, tried))
        moments = days.rates(table, *sums)
        meaning += f", day={days.column.name!r}" if moments else ""
    counts = np.column_stack([trials - successes, successes]).ravel()
    found = Arms(names, f"{meaning}.", success if isinstance(success, str) else "success", moments)
    return table_of_counts(table, found, np.array([0.0, 1.0]), counts)
