"""Many bisections at once. Importing `scipy.optimize` would take longer than they do."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bandit_gym.protocol import Floats

HALVINGS = 40


def boundary(
    holds: Callable[[Floats], NDArray[np.bool_]], inside: ArrayLike, outside: ArrayLike
) -> Floats:
    """Where a condition stops holding, on the way from `inside` to `outside`.

    The answer errs outwards, so it is `outside` itself if the condition holds all the way.
    """
    near, far = np.broadcast_arrays(np.asarray(inside, float), np.asarray(outside, float))
    for _ in range(HALVINGS):
        middle = (near + far) / 2
        held = holds(middle)
        near, far = np.where(held, middle, near), np.where(held, far, middle)
    return far
