"""Logs in which one user has several rows."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.data.files.columns import RawTable
from bandit_gym.data.files.names import counted, folded, quoted
from bandit_gym.data.forms.roles import Roles
from bandit_gym.protocol import Ints

USER = re.compile(
    r"(user|visitor|customer|client|player|member|account|patient|subject|participant)"
    r"(pseudo)?(id|key|no|number)?|(anonymous|distinct|device|cookie|session|u)id"
)
FEWEST_USERS = 3  # fewer values are kinds of user, such as new and returning


def warn_of_repeated_users(
    table: RawTable, roles: Roles, arms: Ints, rows: NDArray[np.bool_] | slice = slice(None)
) -> bool:
    """Warn if a user stands in several of these rows, and say whether one does."""
    for column in roles.others(table):
        if not USER.fullmatch(folded(column.name)):
            continue
        # Not `distinct`, which would make a text of each of millions of ids.
        cells = column.cells.iloc[rows]
        if pd.Index(cells).is_unique:
            continue
        users = pd.factorize(cells)[0]
        known = (users >= 0) & ~cells.isin([""]).to_numpy()
        users, met = users[known], arms[rows][known]
        sizes = np.bincount(users)
        if np.count_nonzero(sizes) < FEWEST_USERS or sizes.max() == 1:
            continue
        one_arm = np.zeros(len(sizes), np.int64)
        one_arm[users] = met
        crossed = len(pd.unique(users[one_arm[users] != met]))
        table.doubts.append(
            f"The rows are not independent: column {quoted(column.name)} has "
            f"{counted(int(np.count_nonzero(sizes)), 'user')} in {len(users):,} rows"
            f"{f', and {crossed:,} met more than one arm' if crossed else ''}. Each row counts as "
            "a pull of its own, so the results look surer than they are. Export one row per user."
        )
        return True
    return False
