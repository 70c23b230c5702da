"""The whole contract: what an agent is, what it may know, and what a task is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from bandit_gym.marks import between_rounds as between_rounds
from bandit_gym.marks import compiled as compiled
from bandit_gym.marks import is_compiled as is_compiled

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class BetaPrior:
    """Each arm is Bernoulli, with a mean drawn from Beta(alpha, beta)."""

    alpha: float = 1.0
    beta: float = 1.0


@dataclass(frozen=True)
class NormalPrior:
    """Each arm is Gaussian, with a mean drawn from N(mean, std²)."""

    mean: float = 0.0
    std: float = 1.0


@dataclass(frozen=True, eq=False)
class GridPrior:
    """The arms are Bernoulli, and their means are row k of `means` with chance `weights[k]`."""

    means: Floats
    weights: Floats

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GridPrior)
            and np.array_equal(self.means, other.means)
            and np.array_equal(self.weights, other.weights)
        )

    def __hash__(self) -> int:
        return hash(np.shape(self.means))


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that an agent may know of a task. It never holds the true means."""

    n_arms: int
    horizon: int | None = None
    """The number of pulls, or None if it is unknown."""
    sigma: float = 1.0
    """The noise's sub-Gaussian scale: its standard deviation, or half the range of rewards."""
    reward_range: tuple[float, float] | None = None
    """The lowest and highest reward, or None if rewards are unbounded."""
    feedback: Literal["bandit", "full"] = "bandit"
    """With "full", the next observation holds every arm's reward."""
    action: Literal["arm", "mixture"] = "arm"
    context: Literal["none", "row", "fixed-arms", "changing-arms"] = "none"
    """What an observation holds: no features, one vector a round, or one vector an arm."""
    n_features: int = 0
    norm_bound: float = 1.0
    """A bound on the length of a linear task's unknown vector."""
    prior: BetaPrior | NormalPrior | GridPrior | None = None
    """The distribution that the task's means were drawn from, if there is one."""


@runtime_checkable
class Agent(Protocol):
    """A player whom the harness calls. Any class with these three methods is one."""

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        """Make all the state of a run, or raise `CannotPlay`. Draw randomness from `rng` only."""

    def act(self, observation: Any) -> int | Floats:
        """Choose an arm, or weights over the arms on a mixture task."""

    def update(self, observation: Any, action: Any, reward: float, next_observation: Any) -> None:
        """Learn from one pull. Calls need not alternate with `act`."""


@runtime_checkable
class Learner(Protocol):
    """A player who owns the loop, as stable-baselines3 does."""

    def learn(self, env: gym.Env[Any, Any], problem: Problem, rng: np.random.Generator) -> None:
        """Step `env` until the harness ends the run, after `problem.horizon` pulls."""


class CustomTask(Protocol):
    """A task of your own. With a context or full feedback, it has `observe()` too.

    It may have `names` for its arms, and `measures`: attributes to be read when a run ends.
    """

    problem: Problem
    means: Any
    """Each arm's mean reward in the coming round."""

    def reset(self, rng: np.random.Generator) -> None:
        """Make all the state of a run. Draw randomness from `rng` only."""

    def pull(self, arm: int) -> float:
        """Play one round, and return its reward."""


def theorem_of(agent: object) -> Callable[[Problem, Floats], float | None] | None:
    """The agent's `regret_bound`, unless it comes from a class whose rule the agent has changed."""
    for cls in type(agent).__mro__:
        if "regret_bound" in vars(cls):
            break
        if any(callable(value) and name != "__init__" for name, value in vars(cls).items()):
            return None
    return getattr(agent, "regret_bound", None)
