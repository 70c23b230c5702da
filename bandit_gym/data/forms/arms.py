"""The results of a test, in any of the forms that analysts export, as each arm's rewards."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bandit_gym.arguments import flag, number, one_of
from bandit_gym.data.files.options import checked_options
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.forms.arm_rows import RowOptions
from bandit_gym.data.forms.arm_table import ArmTable as ArmTable
from bandit_gym.data.forms.counts import from_counts
from bandit_gym.data.forms.direction import ask_for_direction, direction_of
from bandit_gym.data.forms.events import from_events
from bandit_gym.data.forms.means import from_means
from bandit_gym.data.forms.paired import stack_control
from bandit_gym.data.forms.pull_log import from_log
from bandit_gym.data.forms.roles import KNOWN_NAMES, find_roles
from bandit_gym.data.forms.selection import check_experiments, select_rows
from bandit_gym.errors import InputError


def read_arms(
    data: object,
    *,
    arm: str | int | None = None,
    reward: str | int | None = None,
    trials: str | int | None = None,
    successes: str | int | None = None,
    counts: Mapping[Any, float] | None = None,
    repeats: str | None = None,
    mean: str | int | None = None,
    variance: str | int | None = None,
    std: str | int | None = None,
    event: str | int | None = None,
    day: str | int | None = None,
    user: str | int | None = None,
    better: str | None = None,
    cumulative: bool | None = None,
    where: Mapping[Any, Any] | None = None,
    empty: float | None = None,
    **layout: Any,
) -> ArmTable:
    """Read a path or DataFrame with a row per arm, per arm and day, per pull or per event.

    Columns with the usual names need no arguments. Rows of counts that share a name and a day are
    refused, unless `repeats` is "add" or "separate". `cumulative` says whether a day's counts
    include the days before it. `where` maps columns to the values of the rows to read, and `empty`
    is what an empty result stands for. `day` and `user` name the columns of days and of units,
    which are otherwise found from their values; False says that there are none. `better` is
    "higher" or "lower".
    """
    options = checked_options(read_arms, layout)
    if day is True:
        raise InputError("day must be the name or the number of a column, or False; got True")
    how = RowOptions(
        repeats=None if repeats is None else one_of("repeats", repeats, ("add", "separate")),
        cumulative=None if cumulative is None else flag("cumulative", cumulative),
        empty=None if empty is None else number("empty", empty),
        finds_days=day is None,
        user=user,
    )
    columns = {"arm": arm, "reward": reward, "trials": trials, "successes": successes}
    columns |= {"mean": mean, "variance": variance, "std": std, "event": event}
    columns["day"] = None if day is False else day
    given = {role: name for role, name in columns.items() if name is not None}
    table = read_table(data, options, [*KNOWN_NAMES, *given.values()])
    chosen = select_rows(table, where)
    if counts is None and given.keys() <= {"arm", "day"}:
        given |= stack_control(table, arm)
    roles = find_roles(table, given, counts)
    table.refuse_spreadsheet_errors(roles.arm)
    check_experiments(table, roles, chosen, how.repeats)
    if cumulative and (roles.reward or roles.event):
        raise table.error("cumulative=True is for rows of counts or means, and this is a log.")
    if roles.event:
        found = from_events(table, roles, roles.event, (trials, successes), how)
    elif roles.reward:
        found = from_log(table, roles, roles.reward, how)
    else:
        found = from_means(table, roles, how) if roles.mean else from_counts(table, roles, how)
    direction = direction_of(found.unit, better, float(found.means @ found.pulls))
    unasked = [] if direction else [ask_for_direction(found.unit)]
    return replace(found, better=direction, doubts=(*found.doubts, *unasked))
