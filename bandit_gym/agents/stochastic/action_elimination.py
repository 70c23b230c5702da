import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import confidence_level, noise_scale, optional, stochastic_bound
from bandit_gym.agents.models.active_arms import ActiveArms
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import action_elimination_bound


@register(
    "ae", needs.SUB_GAUSSIAN, needs.horizon(unless="delta", field="delta"), default=3, style="pink"
)
@compiled
class ActionElimination:
    """Sweep over the active arms, and drop each as soon as it is surely worse than another.

    After sweep r, drop an arm if mean + U < best mean - U, where
    U = sigma * sqrt(2 * log(1 / delta) / r), and delta = 1 / (n * T²) by default.
    With late rewards it looks after each delivery, and each arm's U has that arm's own count.

    With the default delta, an arm with gap Δ gets at most 32 * sigma² * log(n * T²) / Δ² + 3 pulls
    in expectation. The rule is Even-Dar, Mannor and Mansour's (2006).
    """

    def __init__(self, delta: float | None = None, sigma: float | None = None) -> None:
        self.delta = optional("delta", delta, above=0, most=1)
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.level = confidence_level(self.delta, problem)
        self.sigma = noise_scale(self.given_sigma, problem)
        self.active = ActiveArms(problem.n_arms, rng)
        self.has_news, self.enough = False, math.inf
        if problem.epsilon:
            self.enough = max(1.0, 8 * self.level * (self.sigma / problem.epsilon) ** 2)

    def act(self, observation: object) -> int:
        self.active.catch_up()
        if self.has_news:
            self.active.keep_within(0.0, self.sigma * math.sqrt(2 * self.level))
            self.has_news = False
        return self.active.next_arm()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        ends_sweep = self.active.record(action, reward)
        self.has_news = self.active.is_late
        if ends_sweep and not self.active.is_late:
            half_width = self.sigma * math.sqrt(2 * self.level / self.active.sweeps)
            self.active.keep_within(2 * half_width)

    def should_stop(self) -> bool:
        """Once one arm is left, or 2U is within the goal's epsilon."""
        return self.active.n_active == 1 or self.active.all_have(self.enough)

    def recommend(self) -> int:
        return self.active.best_arm()

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        if self.delta:
            return None
        return stochastic_bound(action_elimination_bound, problem, gaps, self.given_sigma)
