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
from bandit_gym.data.forms.samples import sample_of_units
from bandit_gym.data.forms.totals import without_totals
from bandit_gym.data.forms.units import find_units
from bandit_gym.inference.moments import single_pulls
from bandit_gym.protocol import Floats, Ints

FEW_REWARDS = 10


def from_log(table: RawTable, roles: Roles, reward: Column, how: RowOptions) -> ArmTable:
    cells = results(table, [reward], how.empty)
    # Sums are no sign here: among many rewards, the last may equal the rest by chance.
    rewards = without_totals(table, cells, [roles.arm], len(table.rows))[:, 0]
    arm = table.current(roles.arm)
    table.refuse_empty_cells(arm)
    names, arms = with_one_spelling(table, arm).ordered()
    rows, days = single_pulls(rewards), days_of_log(table, roles, how.finds_days, len(names))
    by_day = {each.column.name: each.pooled(arms, len(names), rows) for each in days}
    meaning = f"A row per pull: arm={arm.name!r}, reward={reward.name!r}"
    if days:
        meaning += f", day={days[0].column.name!r}"
        if len(names) > 1 and by_day[days[0].column.name].pulls.max() == 1 and rewards.max() > 1:
            table.doubts.append(
                f"No arm has two rows on one day, so {quoted(reward.name)} may hold daily totals, "
                "but each row was read as one pull. For totals, pass trials= with successes=, or "
                "with mean= and variance=. If each row is one pull, pass day=False."
            )
    units = find_units(table, roles.others(table), arms, rows, how.user)
    sample = sample_of_units(units, arms, rows, days)
    found = Arms(names, f"{meaning}.", reward.name, by_day, units=units, sample=sample)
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
