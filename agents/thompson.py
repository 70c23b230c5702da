from typing import Any

import numpy as np


class Thompson:
    """Draw each arm's mean from its posterior, and pull the best arm of the draw.

    On bounded rewards the posterior is Beta(1 + wins, 1 + losses). On others each arm is pulled
    once, and the posterior is then normal, around the arm's mean with variance sigma² / pulls.
    """

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        self.rng, self.sigma = rng, problem.sigma
        self.is_bounded = problem.reward_range is not None
        self.low, self.high = map(float, problem.reward_range or (0, 1))
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def draw(self, arm: int) -> float:
        pulls, total = self.pulls[arm], self.totals[arm]
        if self.is_bounded:
            return float(self.rng.beta(1 + total, 1 + pulls - total))
        noise = self.rng.standard_normal()
        return float(total / pulls + self.sigma / np.sqrt(pulls) * noise) if pulls else np.inf

    def act(self, observation: Any) -> int:
        draws = np.array([self.draw(arm) for arm in range(len(self.pulls))])
        best = np.flatnonzero(draws == draws.max())
        # A tie is drawn at random, so that no arm gains by its place.
        return int(best[int(self.rng.random() * len(best))] if len(best) > 1 else best[0])

    def update(self, observation: Any, action: int, reward: float, next_observation: Any) -> None:
        if self.is_bounded:
            reward = (reward - self.low) / (self.high - self.low)
            if 0 < reward < 1:  # it counts as a coin flip with that mean
                reward = float(self.rng.random() < reward)
        self.pulls[action] += 1
        self.totals[action] += reward
