import math

import numpy as np

from agents.parts.checks import confidence_level, noise_scale, optional, stochastic_bound
from agents.parts.rota import Rota
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.theory import action_elimination_bound


@compiled
class ActionElimination:
    """Sweep over the active arms, and drop each as soon as it is surely worse than another.

    After sweep r, drop an arm if mean + U < best mean - U, where
    U = sigma * sqrt(2 * log(1 / delta) / r), and delta = 1 / (n * T²) by default.

    With the default delta, an arm with gap Δ gets at most 32 * sigma² * log(n * T²) / Δ² + 3 pulls
    in expectation. The rule is Even-Dar, Mannor and Mansour's (2006).
    """

    def __init__(self, delta: float | None = None, sigma: float | None = None) -> None:
        self.delta = optional("delta", delta, above=0, most=1)
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.level = confidence_level(self.delta, problem, "ae")
        self.sigma = noise_scale(self.given_sigma, problem)
        self.rota = Rota(problem.n_arms, rng)

    def act(self, observation: object) -> int:
        return self.rota.next_arm()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        if self.rota.record(action, reward):
            half_width = self.sigma * math.sqrt(2 * self.level / self.rota.sweeps)
            self.rota.keep_within(2 * half_width)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        if self.delta:
            return None
        return stochastic_bound(action_elimination_bound, problem, gaps, self.given_sigma)
