from typing import Any

import numpy as np


class ETC:
    """Explore-then-commit: pull the arms in turn, m times each, then keep to the best mean.

    By default m = ceil((T / n)^(2/3)), which gives regret O(T^(2/3)) at any gap.
    """

    def __init__(self, m: int | None = None) -> None:
        self.given_m = m

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        self.m = self.given_m or np.ceil((problem.horizon / problem.n_arms) ** (2 / 3))
        self.active = rng.permutation(problem.n_arms)  # so that no arm gains by its place
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def act(self, observation: Any) -> int:
        return int(self.active[np.argmin(self.pulls[self.active])])

    def update(self, observation: Any, action: int, reward: float, next_observation: Any) -> None:
        self.pulls[action] += 1
        self.totals[action] += reward
        if self.pulls.min() >= self.m:
            means = self.totals[self.active] / self.pulls[self.active]
            self.active = self.active[[np.argmax(means)]]
