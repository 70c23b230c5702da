from typing import Any

import numpy as np


class ActionElimination:
    """Sweep over the active arms, and drop each as soon as it is surely worse than another.

    After sweep r, drop an arm if mean + U < best mean - U, where
    U = sigma * sqrt(2 * log(1 / delta) / r), and delta = 1 / (n * T²) by default.
    """

    def __init__(self, delta: float | None = None) -> None:
        self.delta = delta

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        self.sigma, self.sweep = problem.sigma, 1
        self.level = -np.log(self.delta or 1 / (problem.n_arms * problem.horizon**2))
        self.active = rng.permutation(problem.n_arms)  # so that no arm gains by its place
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def act(self, observation: Any) -> int:
        return int(self.active[np.argmin(self.pulls[self.active])])

    def update(self, observation: Any, action: int, reward: float, next_observation: Any) -> None:
        self.pulls[action] += 1
        self.totals[action] += reward
        if self.pulls[self.active].min() >= self.sweep:
            means = self.totals[self.active] / self.pulls[self.active]
            width = self.sigma * np.sqrt(2 * self.level / self.sweep)
            self.active = self.active[means + width >= means.max() - width]
            self.sweep += 1
