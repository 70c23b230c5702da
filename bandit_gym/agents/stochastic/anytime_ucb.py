import math

from bandit_gym.agents import needs
from bandit_gym.agents.stochastic.index import RootBonusAgent
from bandit_gym.protocol import compiled
from bandit_gym.registry import register


@register("anytime-ucb", needs.SUB_GAUSSIAN, style="indigo dashdot")
@compiled
class AnytimeUCB(RootBonusAgent):
    """Asymptotically optimal UCB, which needs no horizon.

    bonus = sigma * sqrt(2 * log(1 + t * log(t)²) / pulls)

    Regret / log(T) tends to at most the sum of 2 * sigma² / Δ, the best possible on Gaussian arms
    (Lattimore and Szepesvári 2020, theorem 8.1). That is a limit, so no bound is reported.
    """

    LEVEL_SLOPE = 2.5

    def level(self, t: float) -> float:
        log_t = math.log(t)
        return math.log(1 + t * log_t * log_t)

    def upper_bound(self, mean: float, pulls: float, level: float) -> float:
        return mean + self.sigma * math.sqrt(2 * level / pulls)
