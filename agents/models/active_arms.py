"""Pulling a shrinking set of arms in turn."""

import math

import numpy as np

from agents.checks import check_reward
from bandit_gym.protocol import compiled


@compiled
class ActiveArms:
    """The active arms, in an order drawn once. A sweep ends when each has had another pull."""

    def __init__(self, n_arms: int, rng: np.random.Generator) -> None:
        self.arms = rng.permutation(n_arms)
        self.n_active = n_arms
        self.turn = 0
        self.sweeps = 0
        self.pulls = np.zeros(n_arms, np.int64)
        self.totals = np.zeros(n_arms)

    def next_arm(self) -> int:
        return int(self.arms[self.turn])

    def record(self, arm: int, reward: float) -> bool:
        """Count a pull of any arm, in turn or not, and say whether it ended a sweep."""
        check_reward(reward)
        self.pulls[arm] += 1
        self.totals[arm] += reward
        while self.pulls[self.arms[self.turn]] > self.sweeps:
            self.turn += 1
            if self.turn == self.n_active:
                self.turn = 0
                self.sweeps += 1
                return True
        return False

    def mean(self, arm: int) -> float:
        return float(self.totals[arm] / self.pulls[arm])

    def keep_within(self, margin: float) -> None:
        """At the end of a sweep, drop each arm whose mean is more than `margin` below the best."""
        best, kept = -math.inf, 0
        for turn in range(self.n_active):
            best = max(best, self.mean(self.arms[turn]))
        for turn in range(self.n_active):
            if self.mean(self.arms[turn]) + margin >= best:
                self.arms[kept] = self.arms[turn]
                kept += 1
        self.n_active = kept

    def forget(self) -> None:
        """Discard all rewards so far."""
        self.sweeps = 0
        for arm in range(len(self.pulls)):
            self.pulls[arm], self.totals[arm] = 0, 0.0
