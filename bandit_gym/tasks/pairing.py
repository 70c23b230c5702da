"""Giving a user's task the same luck against every agent, though it has only one generator.

Before each call of the task's, its generator moves to a place that depends on the call alone.
"""

import inspect
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from bandit_gym.arguments import copy_for_a_run
from bandit_gym.jit.snapshot import Snapshot, library_test
from bandit_gym.marks import called_in_python
from bandit_gym.protocol import compiled
from bandit_gym.source import is_ours
from bandit_gym.tasks.streams import uniform

TRIAL_RUNS, MOST_TRIAL_PULLS = 5, 100_000


@compiled
class MovableGenerator:
    """`default_rng(world)`, which can be moved to the place of any draw of a stream."""

    def __init__(self, world: int) -> None:
        self.world, self.rng = world, np.random.default_rng(world)

    def move_to(self, stream: int, count: int) -> None:
        set_state((self.rng, self.world, int(uniform(self.world, stream, count) * 2.0**63)))


@called_in_python
def set_state(move: tuple[np.random.Generator, int, int]) -> None:
    """Put a word in both halves of the state. NumPy lets only Python set it."""
    rng, world, word = move
    rng.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": word << 64 | word, "inc": increment_of(world)},
        "has_uint32": 0,
        "uinteger": 0,
    }


@lru_cache(maxsize=64)
def increment_of(world: int) -> int:
    return np.random.PCG64(world).state["state"]["inc"]


def has_changing_means(task: Any, horizon: int) -> bool:
    """Whether the task says so, computes its means, or changes them in a few trial runs."""
    if isinstance(inspect.getattr_static(task, "means", None), property):
        return True
    if task.problem.changes is not None:
        return bool(task.problem.changes)
    pulls, is_library = min(horizon, MOST_TRIAL_PULLS), library_test(task)
    worlds = range(min(TRIAL_RUNS, MOST_TRIAL_PULLS // pulls))
    outside = Snapshot([task], lambda module: is_ours(module) or is_library(module))
    try:
        return any(changes_means(task, world, pulls) for world in worlds)
    finally:
        outside.restore()


def changes_means(template: Any, world: int, pulls: int) -> bool:
    """Whether random pulls change the means of a copy. A fault is met again, and named, in play."""
    with suppress(Exception, SystemExit):
        task = copy_for_a_run(type(template).__name__, template)
        task.reset(np.random.default_rng(world))
        first = np.array(task.means, float)
        for arm in np.random.default_rng([world, 1]).integers(len(first), size=pulls).tolist():
            task.pull(arm)
            if np.asarray(task.means, float).tobytes() != first.tobytes():
                return True
    return False
