import math

import numpy as np

from agents.parts.checks import check_reward, known_horizon, unit_reward
from agents.parts.kl import kl_upper_bound
from agents.parts.leaderboard import Leaderboard
from bandit_gym.protocol import Problem, compiled


@compiled
class HorizonUCB:
    """UCB that explores only as far as the rounds that are left can repay.

    index = the largest q with pulls * KL(mean, q) <= log(1 + rounds left / (pulls * rivals))

    After kl-ucb and ada-ucb. There is no theorem, so no bound is reported.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.horizon = known_horizon(problem, "horizon-ucb")
        self.rng, self.n_arms, self.sigma = rng, problem.n_arms, float(problem.sigma)
        self.bounded = problem.reward_range is not None
        self.low, self.high = map(float, problem.reward_range or (0, 1))
        self.pulls, self.totals = np.zeros(self.n_arms), np.zeros(self.n_arms)
        self.rivals = np.full(self.n_arms, float(self.n_arms))
        self.indices = Leaderboard(self.n_arms)
        self.played, self.next_review = 0, self.n_arms

    def index(self, arm: int) -> float:
        pulls = self.pulls[arm]
        if pulls == 0:
            return math.inf
        left = max(self.horizon - self.played, 0)
        mean, budget = self.totals[arm] / pulls, math.log1p(left / pulls / self.rivals[arm]) / pulls
        if self.bounded:
            return kl_upper_bound(mean, budget)
        return float(mean + self.sigma * math.sqrt(2 * budget))

    def act(self, observation: object) -> int:
        return self.indices.choose(self.rng)

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        check_reward(reward)
        self.totals[action] += unit_reward(reward, self.low, self.high) if self.bounded else reward
        self.pulls[action] += 1
        self.played += 1
        self.indices.put(action, self.index(action))
        if self.played >= self.next_review:
            self.review()

    def review(self) -> None:
        for arm in range(self.n_arms):
            if self.pulls[arm] > 0:
                self.rivals[arm] = 0.0
                for other in range(self.n_arms):
                    self.rivals[arm] += math.sqrt(min(self.pulls[other] / self.pulls[arm], 1.0))
                self.indices.put(arm, self.index(arm))
        self.next_review += max(self.n_arms, min(self.played, self.horizon - self.played) // 16)
