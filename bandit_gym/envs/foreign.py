"""Anyone's Gymnasium env, as a task that agents can race on."""

import copy
import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from bandit_gym.envs.env import BanditEnv
from bandit_gym.errors import InputError
from bandit_gym.protocol import Problem
from bandit_gym.tasks.base import Outcome, Task, fields_of


class Foreign(Task):
    """Each run has a fresh env. If an episode ends before the horizon, the env is reset."""

    compiles = has_theorems = False
    regret_kind = "the env's own, if its info has any"

    def __init__(
        self,
        source: gym.Env[Any, Any] | Callable[[], gym.Env[Any, Any]],
        problem: Problem | None,
        horizon: int | None,
    ) -> None:
        self.source = source
        self.env: Any = None
        sample = self.fresh_env()
        problem = problem or getattr(sample.unwrapped, "problem", None)
        if not isinstance(problem, Problem):
            raise InputError(
                "say what agents may know of this env: problem=Problem(n_arms=…, horizon=…)"
            )
        if problem.action != "arm" or sample.action_space != gym.spaces.Discrete(problem.n_arms):
            raise InputError(
                f"the problem needs the actions Discrete({problem.n_arms}), and action='arm';"
                f" the env has {sample.action_space}"
            )
        self.observation_space = sample.observation_space
        if isinstance(sample.unwrapped, BanditEnv):
            self.measures = sample.unwrapped.task.measures
        sample.close()
        super().__init__(
            problem.n_arms, problem.horizon if horizon is None else horizon, **fields_of(problem)
        )

    def fresh_env(self) -> gym.Env[Any, Any]:
        env = copy.deepcopy(self.source) if isinstance(self.source, gym.Env) else self.source()
        if not isinstance(env, gym.Env):
            raise InputError(f"the function must return a Gymnasium env; got {env!r}")
        return env

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"env": None}

    def start(self, seed: int) -> None:
        self.reset(seed % 2**32)  # older generators take no larger seed

    def reset(self, world: int) -> None:
        if self.env is not None:
            self.env.close()
        self.env, self.pulls = self.fresh_env(), np.zeros(self.n_arms, np.int64)
        self.observation = copy.copy(self.env.reset(seed=world)[0])

    def observe(self) -> Any:
        return self.observation

    def measured(self, name: str) -> float:
        return float(self.env.unwrapped.task.measured(name))

    def pull(self, arm: int) -> Outcome:
        observation, reward, terminated, truncated, info = self.env.step(arm)
        self.pulls[arm] += 1
        if (terminated or truncated) and self.pulls.sum() < self.horizon:
            observation, _ = self.env.reset()
        self.observation = copy.copy(observation)
        return float(reward), float(info.get("regret", math.nan)), -1, info.get("is_best", math.nan)
