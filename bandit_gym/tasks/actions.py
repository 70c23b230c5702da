"""The two kinds of action: one arm, or weights over all arms."""

import operator
import reprlib
from typing import Any, NoReturn

import numpy as np

from bandit_gym.errors import InputError
from bandit_gym.marks import compiled_as
from bandit_gym.protocol import Floats, compiled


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


def as_weights_typed(action: Any, n_arms: int) -> Floats:
    given = np.asarray(action)
    if given.ndim > 0:
        return normalised(np.atleast_1d(given).astype(np.float64), n_arms)
    arm = np.atleast_1d(given)[0]
    if arm != int(arm):
        raise ValueError("the action is no integer")
    return one_hot(as_arm(int(arm), n_arms), n_arms)


@compiled_as(as_weights_typed)
def as_weights(action: Any, n_arms: int) -> Floats:
    """The action as weights that sum to 1. An arm's number puts all the weight on it."""
    if not np.iterable(action):
        return one_hot(as_arm(action, n_arms), n_arms)
    try:
        weights = np.asarray(action, np.float64)
    except (TypeError, ValueError):
        refuse_weights(action, n_arms)
    return normalised(weights, n_arms)


def one_hot(arm: int, n_arms: int) -> Floats:
    weights = np.zeros(n_arms)
    weights[arm] = 1.0
    return weights


def normalised(weights: Floats, n_arms: int) -> Floats:
    total = weights.sum()
    if weights.shape != (n_arms,) or not 0 < total < np.inf or weights.min() < 0:
        refuse_weights(weights, n_arms)
    scaled: Floats = weights / total
    return scaled


def refuse_weights(action: object, n_arms: int) -> NoReturn:
    raise InputError(
        f"the action must be an arm's number, or {n_arms} finite weights, none negative and not"
        f" all zero; got {reprlib.repr(np.asarray(action, object).tolist())}"
    )


@compiled
class OneArm:
    def __init__(self, n_arms: int) -> None:
        self.n_arms = n_arms

    def accept(self, action: Any) -> int:
        return as_arm(action, self.n_arms)

    def reward_of(self, arm: int, rewards: Floats) -> float:
        return float(rewards[arm])

    def count(self, arm: int, pulls: Floats) -> None:
        pulls[arm] += 1

    def heaviest(self, arm: int) -> int:
        return arm


@compiled
class Mixture:
    def __init__(self, n_arms: int) -> None:
        self.n_arms = n_arms

    def accept(self, action: Any) -> Floats:
        return as_weights(action, self.n_arms)

    def reward_of(self, weights: Floats, rewards: Floats) -> float:
        return float(weights @ rewards)

    def count(self, weights: Floats, pulls: Floats) -> None:
        pulls += weights

    def heaviest(self, weights: Floats) -> int:
        return int(weights.argmax())
