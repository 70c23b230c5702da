"""Compiled stand-ins for the few functions that Numba cannot take as they are."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from bandit_gym.engine import extension, loop
from bandit_gym.engine.extension import scipy_ndtri
from bandit_gym.tasks import base, streams
from bandit_gym.tasks.streams import COUNT_BITS, MIX_1, MIX_2, STEP


def uniform(world: int, stream: int, count: int) -> Any:
    # Numba turns a mix of signed and unsigned integers into floats, so every term is cast.
    u = np.uint64
    word = u(world) + u((stream << COUNT_BITS) + count) * u(STEP)
    word = (word ^ word >> u(30)) * u(MIX_1)
    word = (word ^ word >> u(27)) * u(MIX_2)
    return (np.int64((word ^ word >> u(31)) >> u(12)) + 0.5) * 2.0**-52


def normal_quantile(chance: float) -> Any:
    return scipy_ndtri(chance, 0)


def as_arm(action: int, n_arms: int) -> Any:
    # The "or" refuses a float, which a cast would truncate.
    arm = np.int64(action | 0)
    if not 0 <= arm < n_arms:
        raise ValueError("the action is out of range")
    return arm


def fail(*reasons: object) -> None:
    """Stands in for a `NoReturn` function. The run is replayed as Python for its message."""
    raise ValueError("a check failed")


TWINS: dict[int, Any] = {
    id(streams.uniform): uniform,
    id(ndtri): normal_quantile,
    id(base.as_arm): as_arm,
    id(loop.is_deferring): extension.any_deferred,
}
