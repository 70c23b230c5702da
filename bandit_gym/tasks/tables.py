"""What the tasks made from users' tables share."""

import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar

from bandit_gym.arguments import refuse_unknown
from bandit_gym.data.files.options import ReadOptions
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats

Arrays = TypeVar("Arrays")


def read_for(task: object, reader: Callable[..., Arrays], data: Any, **arguments: Any) -> Arrays:
    """The task's table. An unknown argument may be a misspelling of the task's or the reader's."""
    takers = type(task), reader, ReadOptions
    named = (each for taker in takers for each in inspect.signature(taker).parameters.values())
    known = {each.name: None for each in named if each.kind is not each.VAR_KEYWORD}
    refuse_unknown("it", arguments, known)
    if data is None:
        raise InputError("it has no default table: pass --data FILE, or data= a path or DataFrame")
    return reader(data, **arguments)


def reward_range(rewards: Floats) -> tuple[float, float]:
    """The smallest and largest reward, one apart if they are equal."""
    low, high = float(rewards.min()), float(rewards.max())
    return low, high if high > low else max(low + 1, math.nextafter(low, math.inf))
