"""The Gymnasium spaces of a problem."""

from typing import Any

import numpy as np
from gymnasium import spaces

from bandit_gym.protocol import Problem, observation_shape

# As good as unbounded, where infinite bounds would draw a warning from Gymnasium's checker.
LARGEST = float(np.finfo(np.float32).max)


def observation_space(problem: Problem) -> spaces.Space[Any]:
    shape = observation_shape(problem)
    return spaces.Box(-LARGEST, LARGEST, shape, np.float64) if shape else spaces.Discrete(1)


def action_space(problem: Problem) -> spaces.Space[Any]:
    """An arm, or a weight for each."""
    if problem.action == "mixture":
        return spaces.Box(0.0, 1.0, (problem.n_arms,), np.float64)
    return spaces.Discrete(problem.n_arms)
