"""The Gymnasium spaces of a problem."""

from typing import Any

import numpy as np
from gymnasium import spaces

from bandit_gym.protocol import Problem

# As good as unbounded, where infinite bounds would draw a warning from Gymnasium's checker.
LARGEST = float(np.finfo(np.float32).max)


def observation_space(problem: Problem) -> spaces.Space[Any]:
    """Features if the task has them, else last round's rewards if it shows them, else nothing."""
    shape: tuple[int, ...]
    if problem.context == "row":
        shape = (problem.n_features,)
    elif problem.context != "none":
        shape = (problem.n_arms, problem.n_features)
    elif problem.feedback == "full":
        shape = (problem.n_arms,)
    else:
        return spaces.Discrete(1)
    return spaces.Box(-LARGEST, LARGEST, shape, np.float64)


def action_space(problem: Problem) -> spaces.Space[Any]:
    """An arm, or a weight for each."""
    if problem.action == "mixture":
        return spaces.Box(0.0, 1.0, (problem.n_arms,), np.float64)
    return spaces.Discrete(problem.n_arms)
