from typing import Any

import numpy as np


class UCB:
    """Upper confidence bound: pull each arm once, and then the arm whose mean could be highest.

    index = mean + sigma * sqrt(2 * log(1 / delta) / pulls), with delta = 1 / (n * T²) by default
    """

    def __init__(self, delta: float | None = None) -> None:
        self.delta = delta

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        self.rng, self.sigma = rng, problem.sigma
        self.level = -np.log(self.delta or 1 / (problem.n_arms * problem.horizon**2))
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def index(self, arm: int) -> float:
        if self.pulls[arm] == 0:
            return np.inf
        mean = self.totals[arm] / self.pulls[arm]
        return float(mean + self.sigma * np.sqrt(2 * self.level / self.pulls[arm]))

    def act(self, observation: Any) -> int:
        indices = np.array([self.index(arm) for arm in range(len(self.pulls))])
        best = np.flatnonzero(indices == indices.max())
        # A tie is drawn at random, so that no arm gains by its place.
        return int(best[int(self.rng.random() * len(best))] if len(best) > 1 else best[0])

    def update(self, observation: Any, action: int, reward: float, next_observation: Any) -> None:
        self.pulls[action] += 1
        self.totals[action] += reward
