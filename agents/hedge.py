from typing import Any

import numpy as np


class Hedge:
    """Exponential weights over experts, whose rewards are all seen after each round.

    weight ∝ exp(-eta * total loss), with losses in [-1, 1] and eta = sqrt(2 * log(n) / T)
    """

    def __init__(self, eta: float | None = None) -> None:
        self.given_eta = eta

    def reset(self, problem: Any, rng: np.random.Generator) -> None:
        if problem.feedback != "full" or problem.reward_range is None:
            raise ValueError("Hedge needs to see every arm's reward, within a known range")
        self.rng, self.plays_weights = rng, problem.action == "mixture"
        self.low, self.high = problem.reward_range
        self.eta = self.given_eta or np.sqrt(2 * np.log(problem.n_arms) / problem.horizon)
        self.losses = np.zeros(problem.n_arms)

    def act(self, observation: Any) -> Any:
        # Measured from the least loss, no exponent is positive, so nothing overflows.
        weights = np.exp(-self.eta * (self.losses - self.losses.min()))
        weights /= weights.sum()
        return weights if self.plays_weights else self.rng.choice(len(weights), p=weights)

    def update(self, observation: Any, action: Any, reward: float, next_observation: Any) -> None:
        rewards = np.asarray(next_observation, float)
        self.losses += 1 - 2 * (rewards - self.low) / (self.high - self.low)
