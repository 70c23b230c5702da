"""Anyone's Gymnasium env, as a task that agents can race on."""

import copy
import math
import reprlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import gymnasium as gym

from bandit_gym.envs.delays import DelayedFeedback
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
        self.listener: Callable[[], None] | None = None
        sample = self.fresh_env()
        self.has_own_problem = problem is None
        problem = problem or getattr(sample.unwrapped, "problem", None)
        if not isinstance(problem, Problem):
            raise InputError(
                "say what agents may know of this env: problem=Problem(n_arms=…, horizon=…)"
            )
        if any(isinstance(each, DelayedFeedback) for each in wrappers_of(sample)):
            raise InputError(
                "agents would take the sums that DelayedFeedback pays for their own rewards; pass"
                " the env without it, and give compare its update_every= and delay="
            )
        actions: Any = sample.action_space
        is_discrete = isinstance(actions, gym.spaces.Discrete)
        if problem.action != "arm" or not is_discrete or actions.n != problem.n_arms:
            raise InputError(
                f"the problem needs the actions Discrete({problem.n_arms}), and action='arm';"
                f" the env has {actions}"
            )
        self.first_action = int(actions.start)
        self.observation_space = sample.observation_space
        sample.close()
        super().__init__(problem.n_arms, **fields_of(problem, horizon))
        if isinstance(sample.unwrapped, BanditEnv):
            task = sample.unwrapped.task
            self.measures, self.doubts = task.measures, task.doubts
            self.may_be_equal = task.may_be_equal
            require_one_problem(sample, task, self.horizon)

    def fresh_env(self) -> gym.Env[Any, Any]:
        if isinstance(self.source, gym.Env):
            try:
                return copy.deepcopy(self.source)
            except (TypeError, copy.Error) as error:
                raise InputError(
                    f"each run needs a copy of the env, which fails: {error}."
                    " Pass a function that makes the env"
                ) from None
        env = self.source()
        if not isinstance(env, gym.Env):
            raise InputError(f"the function must return a Gymnasium env; got {env!r}")
        return env

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"env": None, "listener": None}

    def announce_episodes(self, agent: object) -> None:
        self.listener = getattr(agent, "start_episode", None)

    def start(self, seed: int) -> None:
        self.reset(seed % 2**32)  # older generators take no larger seed

    def reset(self, world: int) -> None:
        if self.env is not None:
            self.env.close()
        super().reset(world)
        self.env = self.fresh_env()
        self.observation = copy.deepcopy(self.env.reset(seed=world)[0])
        if self.has_own_problem:
            # A reset that shuffles the arms shuffles their prior too.
            self.problem = replace(self.problem, prior=self.env.unwrapped.problem.prior)

    def observe(self) -> Any:
        return self.observation

    def measured(self, name: str) -> float:
        return float(self.env.unwrapped.task.measured(name))

    def pull(self, arm: int) -> Outcome:
        observation, reward, terminated, truncated, info = self.env.step(self.first_action + arm)
        reward, regret = float(reward), float(info.get("regret", math.nan))
        if not math.isfinite(reward) or math.isinf(regret):
            raise ValueError(
                f"the env's reward, and any regret, must be finite; got the reward {reward}"
                f" and the info {reprlib.repr(info)}"
            )
        self.pulls[arm] += 1
        if (terminated or truncated) and self.pulls.sum() < self.horizon:
            observation, _ = self.env.reset()
            if self.listener:
                self.listener()
        self.observation = copy.deepcopy(observation)
        return reward, regret, -1, info.get("is_best", math.nan)


def wrappers_of(env: gym.Env[Any, Any]) -> Iterator[gym.Env[Any, Any]]:
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def require_one_problem(env: gym.Env[Any, Any], task: Task, horizon: int) -> None:
    """Refuse a run in the middle of which one of our envs would start another problem."""
    limits = (each for each in wrappers_of(env) if isinstance(each, gym.wrappers.TimeLimit))
    length = min([task.horizon, *(each._max_episode_steps for each in limits)])
    if horizon > length and not task.resets_alike():
        raise InputError(
            f"the horizon is {horizon:,}, but the env ends after {length:,} pulls and would start"
            f" afresh in mid-run; make it with horizon={horizon} and no shorter time limit, or"
            " pass its id"
        )
