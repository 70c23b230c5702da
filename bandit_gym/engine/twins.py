"""Compiled stand-ins for the few functions that Numba cannot take as they are."""

import math
from types import ModuleType
from typing import Any

import numpy as np
from scipy.special import ndtri

from bandit_gym.engine import extension, loop
from bandit_gym.tasks import actions, streams
from bandit_gym.tasks.streams import COUNT_BITS, MIX_1, MIX_2, STEP


def uniform(world: int, stream: int, count: int) -> Any:
    # Numba turns a mix of signed and unsigned integers into floats, so every term is cast.
    u = np.uint64
    word = u(world) + u((stream << COUNT_BITS) + count) * u(STEP)
    word = (word ^ word >> u(30)) * u(MIX_1)
    word = (word ^ word >> u(27)) * u(MIX_2)
    return (np.int64((word ^ word >> u(31)) >> u(12)) + 0.5) * 2.0**-52


def chances(world: int, stream: int, first: int, length: int) -> Any:
    draws = np.empty(length)
    for place in range(length):
        draws[place] = uniform(world, stream, first + place)
    return draws


def as_arm(action: int, n_arms: int) -> Any:
    # The "or" refuses a float, which a cast would truncate.
    arm = np.int64(action | 0)
    if not 0 <= arm < n_arms:
        raise ValueError("the action is out of range")
    return arm


def as_weights(action: Any, n_arms: int) -> Any:
    given = np.asarray(action)
    if given.ndim > 0:
        return actions.normalised(np.atleast_1d(given).astype(np.float64), n_arms)
    arm = np.atleast_1d(given)[0]
    if arm != int(arm):
        raise ValueError("the action is no integer")
    return actions.one_hot(as_arm(int(arm), n_arms), n_arms)


def fail(*reasons: object) -> None:
    """Stands in for a `NoReturn` function. The run is replayed as Python for its message."""
    raise ValueError("a check failed")


def raising(function: Any) -> Any:
    """A function of `math` that raises as it does in Python, where compiled it gives NaN or inf."""

    def checked(x: float) -> Any:
        result = function(x)
        if math.isfinite(x) and not math.isfinite(result):
            raise ValueError("math domain or range error")
        return result

    return checked


RAISING = {
    name: raising(getattr(math, name)) for name in ("sqrt", "log", "log2", "log10", "log1p", "exp")
}
CAREFUL_MATH = ModuleType("careful_math")
vars(CAREFUL_MATH).update({**vars(math), **RAISING, "__name__": "careful_math"})


def careful(value: Any) -> Any:
    """What users' code gets in place of the `math` module or one of its functions."""
    if value is math:
        return CAREFUL_MATH
    return next((RAISING[name] for name in RAISING if value is getattr(math, name)), value)


TWINS: dict[int, Any] = {
    id(streams.uniform): uniform,
    id(streams.chances): chances,
    id(ndtri): extension.normal_quantile,
    id(actions.as_arm): as_arm,
    id(actions.as_weights): as_weights,
    id(loop.is_deferring): extension.any_deferred,
}
