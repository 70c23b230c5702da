"""The task that plays a user's table of rounds, from top to bottom."""

from typing import Any

from bandit_gym.arguments import one_of
from bandit_gym.data import read_rounds
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.sequence import RewardSequence
from bandit_gym.tasks.tables import read_for, reward_range


@compiled
class Table(RewardSequence):
    """A table with a row for each round and a column for each arm.

    Its `values` are "reward", "loss" or "price". With `truth`, they are forecasts, which are scored
    by squared error. The range of rewards is from the table's smallest to its largest.
    """

    def __init__(
        self,
        data: Any = None,
        values: str = "reward",
        truth: Any = None,
        feedback: str = "full",
        horizon: int | None = None,
        mixture: bool = False,
        **reading: Any,
    ) -> None:
        feedback = one_of("feedback", feedback, ("full", "bandit"))
        table = read_for(self, read_rounds, data, values=values, truth=truth, **reading)
        self.reading, self.digest, self.table = table.reading, table.digest, table.rewards
        rounds = len(self.table)
        horizon = rounds if horizon is None else horizon
        super().__init__(table.names, horizon, mixture, reward_range(self.table), feedback)
        if self.horizon > rounds:
            raise InputError(f"horizon is {self.horizon:,}, but the table has {rounds:,} rounds")

    def rewards_of_round(self, action: Any) -> Floats:
        rewards: Floats = self.table[self.played].copy()
        return rewards
