import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.models.families import family_for
from bandit_gym.agents.stochastic.index import AnytimeIndexAgent
from bandit_gym.arguments import number
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register


@register("kl-ucb", needs.REWARD_MODEL, style="blue dashdot")
@compiled
class KLUCB(AnytimeIndexAgent):
    """UCB with the confidence interval of the rewards' own family.

    index = the largest q with pulls * kl(mean, q) <= log(t) + c * log(log(t))

    kl is a coin's on bounded rewards, and the family's on Poisson, exponential and Pareto ones. On
    others, or if `sigma` is given, it is a Gaussian's.

    It meets the Lai-Robbins rate (Garivier and Cappé 2011, whose proof needs c = 3 and who advise
    0). That is a limit, so no bound is reported.
    """

    def __init__(self, c: float = 0.0, sigma: float | None = None) -> None:
        super().__init__(sigma)
        self.c = number("c", c, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.family = family_for(problem, self.given_sigma)
        super().reset(problem, rng)

    def level(self, t: float) -> float:
        level = math.log(t)
        return level + self.c * math.log(level) if self.c and level > 1 else level

    def upper_bound(self, mean: float, pulls: float, level: float) -> float:
        return self.family.upper_bound(mean, level / pulls)

    def floor(self, arm: int) -> float:
        if self.pulls[arm] == 0:
            return self.sweep_index(arm)
        return self.family.lower_estimate(self.mean(arm), self.floor_level / self.started(arm))

    def note(self, arm: int, reward: float) -> float:
        return self.family.statistic(reward)
