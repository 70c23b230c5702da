from typing import Any

import numpy as np


class PhasedElimination:
    """Play in phases that halve the tolerance, and drop the arms that fall outside it.

    In phase j, pull each active arm ceil(4^j * log(2 * n * T * j * (j + 1))) times. On that
    phase's means alone, keep the arms within 2 * sigma * 2^(-j) of the best.
    """

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        self.n_arms, self.horizon, self.sigma = problem.n_arms, problem.horizon, problem.sigma
        self.active = rng.permutation(problem.n_arms)  # so that no arm gains by its place
        self.begin_phase(1)

    def begin_phase(self, j: int) -> None:
        self.phase, self.tolerance = j, 2 * self.sigma * 2.0**-j
        self.length = np.ceil(4.0**j * np.log(2.0 * self.n_arms * self.horizon * j * (j + 1)))
        self.pulls = np.zeros(self.n_arms)
        self.totals = np.zeros(self.n_arms)

    def act(self, observation: Any) -> int:
        return int(self.active[np.argmin(self.pulls[self.active])])

    def update(self, observation: Any, action: int, reward: float, next_observation: Any) -> None:
        self.pulls[action] += 1
        self.totals[action] += reward
        if self.pulls[self.active].min() >= self.length:
            means = self.totals[self.active] / self.pulls[self.active]
            self.active = self.active[means + self.tolerance >= means.max()]
            self.begin_phase(self.phase + 1)
