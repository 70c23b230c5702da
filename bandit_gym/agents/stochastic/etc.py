import math
from functools import partial

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon, noise_scale, optional, stochastic_bound
from bandit_gym.agents.models.active_arms import ActiveArms
from bandit_gym.arguments import whole
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import Need, register
from bandit_gym.theory import etc_bound

NOISE = Need(
    "sub-Gaussian rewards, if it is given gap and no sigma",
    lambda agent, problem: agent.gap is None or needs.SUB_GAUSSIAN.is_met(agent, problem),
    lambda problem: "on others use etc(m=…)",
)


@register("etc", needs.horizon(unless="m"), NOISE, default=2, style="orange")
@compiled
class ETC:
    """Explore-then-commit: pull each arm m times, then keep to the best mean for good.

    By default m = ceil((T / n)^(2/3)), for regret O(T^(2/3)) at any gap. Given the `gap` Δ, it
    takes the m that is best for the two-arm bound, 4σ²/Δ² * log(T * Δ² / 4σ²).

    For m * n <= T, regret <= m * ΣΔ + (T - m * n) * ΣΔ * exp(-m * Δ² / 4σ²)
    (Lattimore and Szepesvári 2020, theorem 6.1).
    """

    def __init__(
        self, m: int | None = None, gap: float | None = None, sigma: float | None = None
    ) -> None:
        if m is not None and gap is not None:
            raise InputError("give m or gap, not both: gap only serves to compute m")
        if sigma is not None and gap is None:
            raise InputError("sigma only serves to compute m from gap; give gap too, or no sigma")
        self.given_m = None if m is None else whole("m", m, most=2**62)
        self.gap = optional("gap", gap, above=0)
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.m = self.pulls_per_arm(problem)
        self.active = ActiveArms(problem.n_arms, rng)

    def act(self, observation: object) -> int:
        self.active.catch_up()
        if self.active.is_late:
            self.commit_if_ready()
        return self.active.next_arm()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        # Late rewards come several at a time, and `act` then decides on them all.
        if self.active.record(action, reward) and not self.active.is_late:
            self.commit_if_ready()

    def commit_if_ready(self) -> None:
        if self.active.n_active > 1 and self.active.all_have(self.m):
            self.active.commit()

    def pulls_per_arm(self, problem: Problem) -> int:
        if self.given_m is not None:
            return self.given_m
        horizon, n_arms = known_horizon(problem), problem.n_arms
        if self.gap is None:
            # In whole numbers, so that rounding cannot push an exact cube over the edge.
            m = round((horizon / n_arms) ** (2 / 3))
            m += m**3 * n_arms**2 < horizon**2
        else:
            scale = (2 * noise_scale(self.given_sigma, problem) / self.gap) ** 2
            m = math.ceil(scale * math.log(horizon / scale)) if 0 < scale < horizon else 1
        return max(1, min(m, horizon // n_arms))

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        if problem.horizon is None:
            return None
        m = self.pulls_per_arm(problem)
        fits = m * problem.n_arms <= problem.horizon
        return stochastic_bound(partial(etc_bound, m=m), problem, gaps, None) if fits else None
