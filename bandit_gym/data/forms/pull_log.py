"""A row per pull."""

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import quoted
from bandit_gym.data.files.numbers import with_one_spelling
from bandit_gym.data.forms.arm_rows import RowOptions, results
from bandit_gym.data.forms.arm_table import Arms, ArmTable, table_of_counts
from bandit_gym.data.forms.days import days_of_log
from bandit_gym.data.forms.roles import Roles
from bandit_gym.data.forms.totals import without_totals
from bandit_gym.data.forms.users import warn_of_repeated_users
from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Floats, Ints

FEW_REWARDS = 10


def from_log(table: RawTable, roles: Roles, reward: Column, how: RowOptions) -> ArmTable:
    cells = results(table, [reward], how.empty)
    # Sums are no sign here: among many rewards, the last may equal the rest by chance.
    rewards = without_totals(table, cells, [roles.arm], len(table.rows))[:, 0]
    arm = table.current(roles.arm)
    table.refuse_empty_cells(arm)
    names, arms = with_one_spelling(table, arm).ordered()
    warn_of_repeated_users(table, roles, arms)
    meaning, moments = f"A row per pull: arm={arm.name!r}, reward={reward.name!r}", None
    days = days_of_log(table, roles, how.finds_days)
    if days and days.fit(table, len(names)):
        ones, zeros = (np.broadcast_to(each, len(arms)) for each in (1.0, 0.0))
        moments = days.pooled(arms, len(names), Moments(ones, rewards, zeros))
        meaning += f", day={days.column.name!r}"
    if moments and len(names) > 1 and moments.pulls.max() == 1 and rewards.max() > 1:
        table.warnings.append(
            f"No arm has two rows on one day, so {quoted(reward.name)} may hold daily totals, but "
            "each row was read as one pull. For totals, pass trials= with successes=, or with "
            "mean= and variance=."
        )
    found = Arms(names, f"{meaning}.", reward.name, moments)
    return table_of_counts(table, found, *_tallied(rewards, arms, len(names)))


def _tallied(rewards: Floats, arms: Ints, n_arms: int) -> tuple[Floats, Ints, Ints | None]:
    """Payoffs and their counts, with each arm's start unless all arms share the payoffs."""
    if len(pd.unique(rewards[:1000])) <= FEW_REWARDS:
        payoffs = np.sort(pd.unique(rewards))
        if set(payoffs[:3]) <= {0, 1}:
            payoffs = np.array([0.0, 1.0])
        if len(payoffs) <= FEW_REWARDS:
            cells = arms * len(payoffs) + payoffs.searchsorted(rewards)
            return payoffs, np.bincount(cells, minlength=n_arms * len(payoffs)), None
    # Small integers sort in linear time, and then each arm's rewards are sorted on their own.
    rewards = rewards[np.argsort(arms.astype(np.min_scalar_type(n_arms)), kind="stable")]
    bounds = np.append(0, np.bincount(arms).cumsum())
    for of_one_arm in np.split(rewards, bounds[1:-1]):
        of_one_arm.sort()
    is_new = np.append(True, rewards[1:] != rewards[:-1])
    is_new[bounds[:-1]] = True
    firsts = np.flatnonzero(is_new)
    return rewards[firsts], np.diff(firsts, append=len(rewards)), firsts.searchsorted(bounds)
