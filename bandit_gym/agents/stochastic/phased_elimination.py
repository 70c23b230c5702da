import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon, noise_scale, optional, stochastic_bound
from bandit_gym.agents.models.active_arms import ActiveArms
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory.bounds import elimination_bound, phase_length


@register("elimination", needs.SUB_GAUSSIAN, needs.horizon(), default=4, style="indigo")
@compiled
class PhasedElimination:
    """Play in phases that halve the tolerance, and drop the arms that fall outside it.

    In phase j, pull each active arm M_j = ceil(4^j * log(2 * n * T * j * (j + 1))) times. On that
    phase's means alone, keep the arms within 2 * sigma * 2^(-j) of the best.

    The best arm is lost with chance at most 1/T. An arm with gap Δ gets at most 1 + Σ M_j pulls in
    expectation, over the phases up to the first whose tolerance is at most Δ/2 (Columbia's
    COMS 4995, homework 4, 2020; compare Lattimore and Szepesvári 2020, exercise 6.8).
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.n_arms, self.epsilon = problem.n_arms, problem.epsilon
        # Its chance of losing the best arm is 1 / horizon, which a goal's delta replaces.
        self.horizon = 1 / problem.delta if problem.delta else float(known_horizon(problem))
        self.sigma = noise_scale(self.given_sigma, problem)
        self.active = ActiveArms(problem.n_arms, rng)
        self.leader, self.tolerance = 0, math.inf
        self.phase, self.round, self.rounds_before = 1, 0, 0
        self.length = phase_length(self.phase, self.n_arms, self.horizon)

    def act(self, observation: object) -> int:
        self.active.catch_up()
        self.round += 1
        return self.active.next_arm()

    def update(
        self,
        observation: object,
        action: int,
        reward: float,
        next_observation: object,
        round: int = 0,
    ) -> None:
        active = self.active
        active.record(action, reward, not active.is_late or self.is_of_phase(action, round))
        if active.samples[action] == self.length and active.all_have(self.length):
            self.leader, self.tolerance = active.best_arm(), 2 * self.sigma * 2.0**-self.phase
            active.keep_within(self.tolerance)
            active.begin_phase()
            active.samples[:] = active.totals[:] = 0
            self.phase, self.rounds_before = self.phase + 1, self.round
            self.length = phase_length(self.phase, self.n_arms, self.horizon)

    def is_of_phase(self, arm: int, round: int) -> bool:
        """It sweeps on while it waits for a phase's rewards, and does not use those extra pulls."""
        if round == 0:
            return self.active.is_among_first(arm, self.length)
        return 0 < round - self.rounds_before <= self.length * self.active.n_active

    def should_stop(self) -> bool:
        return self.active.n_active == 1 or self.tolerance <= self.epsilon

    def recommend(self) -> int:
        """The leader of the last whole phase, or in the first of its rewards so far."""
        return self.leader if self.phase > 1 else self.active.best_arm()

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        return stochastic_bound(elimination_bound, problem, gaps, self.given_sigma)
