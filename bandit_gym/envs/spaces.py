"""The Gymnasium space of a problem's observations."""

from typing import Any

import numpy as np
from gymnasium import spaces

from bandit_gym.protocol import Problem, observation_shape

# As good as unbounded, where infinite bounds would draw a warning from Gymnasium's checker.
LARGEST = float(np.finfo(np.float32).max)


def observation_space(problem: Problem) -> spaces.Space[Any]:
    shape = observation_shape(problem)
    return spaces.Box(-LARGEST, LARGEST, shape, np.float64) if shape else spaces.Discrete(1)
