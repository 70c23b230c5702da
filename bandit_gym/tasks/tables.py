"""What the tasks made from users' tables share."""

from typing import Any

from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats


def required_table(data: Any) -> Any:
    """The `data` argument, which has no default."""
    if data is None:
        raise InputError("it has no default table: pass --data FILE, or data= a path or DataFrame")
    return data


def reward_range(rewards: Floats) -> tuple[float, float]:
    """The smallest and largest reward, one apart if they are equal."""
    low, high = float(rewards.min()), float(rewards.max())
    return low, high if high > low else low + 1
