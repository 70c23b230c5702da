"""One arm as the action."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from bandit_gym.errors import InputError
from bandit_gym.marks import compiled_as
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.actions.kind import ActionKind


@compiled
class Arm(ActionKind):
    """An arm's number. The last three methods serve tasks that set every arm's reward."""

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.n_arms)

    def accept(self, action: Any) -> int:
        return as_arm(action, self.n_arms)

    def recorded(self, record: NDArray[Any], place: int) -> int:
        return int(record[place])

    def reward_of(self, arm: int, rewards: Floats) -> float:
        return float(rewards[arm])

    def count(self, arm: int, pulls: Floats) -> None:
        pulls[arm] += 1

    def heaviest(self, arm: int) -> int:
        return arm


def as_arm_typed(action: int, n_arms: int) -> Any:
    # The "or" refuses a float, which a cast would truncate.
    arm = np.int64(action | 0)
    if not 0 <= arm < n_arms:
        raise ValueError("the action is out of range")
    return arm


@compiled_as(as_arm_typed)
def as_arm(action: Any, n_arms: int) -> int:
    """The action as a plain arm number."""
    try:
        arm = operator.index(action)
    except TypeError:
        arm = -1
    if not 0 <= arm < n_arms:
        raise InputError(f"the action must be an integer from 0 to {n_arms - 1}; got {action!r}")
    return arm
