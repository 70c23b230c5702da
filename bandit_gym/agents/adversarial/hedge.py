import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import check_reward, known_range, optional, unit_reward
from bandit_gym.agents.choice import exponential_weights
from bandit_gym.agents.models.experts import ExpertWeights
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import hedge_bound

FULL, BOUNDED = needs.full_information("exp3"), needs.bounded_rewards("ftl")


@register("hedge", FULL, BOUNDED, default=6, style="olive dashdot")
@compiled
class Hedge(ExpertWeights):
    """Exponential weights over experts whose rewards are all seen, whoever chooses them.

    weight ∝ exp(-eta * the expert's total loss), with losses scaled to [-1, 1]

    It plays the weights if the task takes mixtures, and otherwise draws an expert from them. With
    eta = sqrt(2 * log(n) / T), regret is at most (high - low) / 2 * sqrt(2 * T * log(n)) on every
    sequence (Freund and Schapire 1997; Cesa-Bianchi and Lugosi 2006, theorem 2.2). With no horizon,
    eta = sqrt(log(n) / t) in round t, which costs a factor of sqrt(2).
    """

    def __init__(self, eta: float | None = None) -> None:
        self.given_eta = optional("eta", eta, above=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.low, self.high = known_range(problem)
        self.log_n, self.t = math.log(problem.n_arms), 1
        self.is_anytime = self.given_eta is None and problem.horizon is None
        self.eta = self.given_eta or math.sqrt(2 * self.log_n / (problem.horizon or 1))
        self.losses = np.zeros(problem.n_arms)

    def update(
        self, observation: object, action: object, reward: float, next_observation: Floats
    ) -> None:
        check_reward(reward)
        losses = np.zeros(len(self.losses))
        for expert in range(len(losses)):
            losses[expert] = 1 - 2 * unit_reward(next_observation[expert], self.low, self.high)
        self.losses += losses
        self.t += 1
        eta = math.sqrt(self.log_n / self.t) if self.is_anytime else self.eta
        exponential_weights(self.losses, eta, self.weights)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        if self.given_eta or problem.horizon is None or problem.reward_range is None:
            return None
        low, high = problem.reward_range
        return hedge_bound(problem.n_arms, problem.horizon, high - low)
