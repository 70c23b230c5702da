"""Agents that pull each arm once, and from then on the arm with the largest index."""

import math
from abc import ABC, abstractmethod

import numpy as np

from agents.checks import check_reward, noise_scale, optional
from agents.fast.cached_argmax import CachedArgmax
from agents.fast.lazy_argmax import LazyArgmax
from bandit_gym.protocol import Problem


class SampleMeans:
    """The state that index agents share: each arm's pulls and total reward."""

    def __init__(self, sigma: float | None = None) -> None:
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng = rng
        self.n_arms = problem.n_arms
        self.sigma = noise_scale(self.given_sigma, problem)
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def record(self, arm: int, reward: float) -> None:
        check_reward(reward)
        self.pulls[arm] += 1
        self.totals[arm] += reward

    def mean(self, arm: int) -> float:
        return float(self.totals[arm] / self.pulls[arm])


class IndexAgent(SampleMeans, ABC):
    """index = mean + bonus(pulls). It changes only when the arm is pulled."""

    @abstractmethod
    def bonus(self, pulls: float) -> float: ...

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.indices = CachedArgmax(problem.n_arms)

    def index(self, arm: int) -> float:
        return self.indices.value(arm)

    def act(self, observation: object) -> int:
        return self.indices.choose(self.rng)

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.record(action, reward)
        self.indices.put(action, self.mean(action) + self.bonus(self.pulls[action]))


class AnytimeIndexAgent(SampleMeans, ABC):
    """index = upper_bound(mean, pulls, level(t)). It grows with the round t, pulled or not."""

    @abstractmethod
    def level(self, t: float) -> float: ...

    @abstractmethod
    def upper_bound(self, mean: float, pulls: float, level: float) -> float: ...

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.t = 1
        self.argmax = LazyArgmax(problem.n_arms)
        self.ceiling_round, self.floor_level, self.ceiling_level = 0, 0.0, 0.0

    def index(self, arm: int) -> float:
        return self.index_at(arm, self.level(self.t))

    def index_at(self, arm: int, level: float) -> float:
        if self.pulls[arm] == 0:
            return math.inf
        return self.upper_bound(self.mean(arm), self.pulls[arm], level)

    def act(self, observation: object) -> int:
        return self.argmax.choose(self, self.rng)

    def scaled(self, reward: float) -> float:
        """The reward in the units of the index."""
        return reward

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.record(action, self.scaled(reward))
        self.t += 1
        self.argmax.note_pull(self, action)
        if self.t > self.ceiling_round:
            self.raise_ceilings()

    def floor(self, arm: int) -> float:
        """The index at the level of an earlier round, which saves a logarithm."""
        return self.index_at(arm, self.floor_level)

    def ceiling(self, arm: int) -> float:
        """The index that the arm will have in a later round, if it is not pulled."""
        return self.index_at(arm, self.ceiling_level)

    def raise_ceilings(self) -> None:
        # A near round keeps them tight, and a wait of n rounds holds their cost to one a round.
        self.ceiling_round = self.t + self.t // 512 + self.n_arms
        self.floor_level, self.ceiling_level = self.level(self.t), self.level(self.ceiling_round)
        self.argmax.renew_all(self)
