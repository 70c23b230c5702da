"""Numbered places for the observations and actions of pending pulls, in forms that compile."""

from typing import Any

import numpy as np

from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.actions import ActionKind


def copy_into(target: Floats, source: Floats) -> None:
    """`target[...] = source`, which takes seconds longer to compile."""
    np.positive(source, target)


@compiled
class Constant:
    def __init__(self, value: Any) -> None:
        self.value = value

    def put(self, slot: int, value: Any) -> None:
        pass

    def get(self, slot: int) -> Any:
        return self.value


@compiled
class Actions:
    def __init__(self, count: int, kind: ActionKind) -> None:
        self.action_kind, self.actions = kind, kind.empty_record(count)

    def put(self, slot: int, value: Any) -> None:
        self.actions[slot] = self.action_kind.accept(value)

    def get(self, slot: int) -> Any:
        return self.action_kind.recorded(self.actions, slot)


@compiled
class Arrays:
    def __init__(self, count: int, shape: tuple[int, ...]) -> None:
        self.arrays = np.empty((count, *shape))

    def put(self, slot: int, value: Floats) -> None:
        if value.shape != self.arrays.shape[1:]:
            raise ValueError("with late feedback, all observations need the same shape")
        copy_into(self.arrays[slot], value)

    def get(self, slot: int) -> Any:
        return self.arrays[slot].copy()


class Objects(dict[int, Any]):
    """For runs in Python, where observations and actions may be anything."""

    def put(self, slot: int, value: Any) -> None:
        self[slot] = value.copy() if isinstance(value, np.ndarray | list) else value
