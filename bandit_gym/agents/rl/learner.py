"""What the three learners share. Torch is imported only once it is needed: it takes seconds."""

import importlib.util
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon
from bandit_gym.agents.rl.isolation import isolated
from bandit_gym.agents.rl.overrides import Settings, checked, merged
from bandit_gym.arguments import one_of
from bandit_gym.errors import INSTALL, InputError
from bandit_gym.protocol import Problem

HORIZON = needs.horizon("anytime-ucb")


class OnlineLearner(ABC):
    """A stable-baselines3 algorithm, a preset of its settings, and the user's overrides."""

    algorithm: ClassVar[str]
    """The class's name in stable-baselines3."""

    def __init__(self, *, preset: str = "bandit", **overrides: Any) -> None:
        if importlib.util.find_spec("stable_baselines3") is None:
            raise InputError(f"{self.algorithm} needs stable-baselines3: run {INSTALL['rl']}")
        self.preset = one_of("preset", preset, ("bandit", "library"))
        self.overrides = checked(self.algorithm, overrides)

    def __repr__(self) -> str:
        preset = {} if self.preset == "bandit" else {"preset": self.preset}
        given = ", ".join(f"{name}={value!r}" for name, value in (preset | self.overrides).items())
        return f"{type(self).__name__}({given})"

    @abstractmethod
    def bandit_preset(self, problem: Problem, horizon: int) -> Settings:
        """The settings that suit this problem."""

    def settings(self, problem: Problem) -> Settings:
        """The arguments that the stable-baselines3 class gets on this problem."""
        if self.preset == "library":
            return merged({}, self.overrides)
        return merged(self.bandit_preset(problem, self._horizon(problem)), self.overrides)

    def check(self, problem: Problem) -> None:
        """Raise now what would otherwise stop every run."""
        self._horizon(problem)
        if self.overrides:
            with isolated():
                from bandit_gym.agents.rl.model import check_settings

                tuned = self.preset == "bandit"
                check_settings(self.algorithm, self.settings(problem), problem, tuned)

    def warm_up(self) -> None:
        """Load the library, and what torch loads for its first optimiser."""
        with isolated():
            torch = importlib.import_module("torch")
            importlib.import_module("bandit_gym.agents.rl.model")
            torch.optim.SGD([torch.zeros(1)])

    def learn(self, env: gym.Env[Any, Any], problem: Problem, rng: np.random.Generator) -> None:
        """Build a new model, and train it on `env` for `problem.horizon` pulls."""
        horizon, seed = self._horizon(problem), int(rng.integers(2**32))
        with isolated():
            from bandit_gym.agents.rl.late import train_late
            from bandit_gym.agents.rl.model import build, train

            settings, tuned = self.settings(problem), self.preset == "bandit"
            model = build(self.algorithm, settings, problem, tuned, env, seed)
            (train_late if problem.lag else train)(model, horizon)

    def _horizon(self, problem: Problem) -> int:
        HORIZON.require(self.algorithm, self, problem)
        return known_horizon(problem)
