"""What an agent is, and what it may know."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, runtime_checkable

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

Class = TypeVar("Class", bound=type)
Method = TypeVar("Method", bound=Callable[[Any], None])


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


def compiled(cls: Class) -> Class:
    """Mark a class to run inside the compiled loop. Called from Python, it is unchanged.

    `reset` always runs as Python. `act`, `update` and what they call must be code that Numba can
    compile, on fields that are numbers, arrays, the generator, or objects of marked classes.
    A subclass needs its own mark.
    """
    cls.__compiled__ = True  # type: ignore[attr-defined]
    return cls


def between_rounds(method: Method) -> Method:
    """Mark a method of a compiled class as rare, heavy work that stays in Python.

    It takes no arguments. The compiled loop steps out to call it only once `update` or `act` has
    returned, and then repeats that `act`. So call it last in `update`, or from an `act` that is
    safe to repeat.
    """
    method.__between_rounds__ = True  # type: ignore[attr-defined]
    return method


def theorem_of(agent: object) -> Callable[[Problem, Floats], float | None] | None:
    """The agent's `regret_bound`, unless it comes from a class whose rule the agent has changed."""
    for cls in type(agent).__mro__:
        if "regret_bound" in vars(cls):
            break
        if any(callable(value) and name != "__init__" for name, value in vars(cls).items()):
            return None
    return getattr(agent, "regret_bound", None)


def is_compiled(value: object) -> bool:
    """Whether the value's own class is marked `@compiled`."""
    return "__compiled__" in vars(type(value))
