import math

import numpy as np

from agents import needs
from agents.checks import known_range, unit_reward
from agents.models.kl import kl_upper_bound, lower_estimate
from agents.stochastic.index import AnytimeIndexAgent
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register


@register("kl-ucb", needs.bounded_rewards("anytime-ucb"), default=6, style="blue dashdot")
@compiled
class KLUCB(AnytimeIndexAgent):
    """UCB with the confidence interval of a coin, for bounded rewards.

    index = the largest q with pulls * kl(mean, q) <= log(t), on rewards scaled to [0, 1]

    On Bernoulli arms it meets the Lai-Robbins rate (Garivier and Cappé 2011, with the log log t
    term left out, as they advise). That is a limit, so no bound is reported.
    """

    def __init__(self) -> None:
        super().__init__()

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.low, self.high = known_range(problem)
        super().reset(problem, rng)

    def level(self, t: float) -> float:
        return math.log(t)

    def upper_bound(self, mean: float, pulls: float, level: float) -> float:
        return kl_upper_bound(mean, level / pulls)

    def floor(self, arm: int) -> float:
        if self.pulls[arm] == 0:
            return self.sweep_index(arm)
        return lower_estimate(self.mean(arm), self.floor_level / self.started(arm))

    def scaled(self, reward: float) -> float:
        return unit_reward(reward, self.low, self.high)
