import math

from bandit_gym.agents import needs
from bandit_gym.agents.checks import stochastic_bound
from bandit_gym.agents.stochastic.index import RootBonusAgent
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import ucb1_bound


@register("ucb1", needs.SUB_GAUSSIAN, style="sky")
@compiled
class UCB1(RootBonusAgent):
    """The original UCB, whose confidence grows with the round and needs no horizon.

    bonus = 2 * sigma * sqrt(2 * log(t) / pulls)

    An arm with gap Δ gets at most 32 * sigma² * log(T) / Δ² + 1 + π²/3 pulls in expectation (Auer,
    Cesa-Bianchi and Fischer 2002, theorem 1, where rewards lie in [0, 1] and so sigma = 1/2).
    """

    LEVEL_SLOPE = 1.0

    def level(self, t: float) -> float:
        return math.log(t)

    def upper_bound(self, mean: float, pulls: float, level: float) -> float:
        return mean + 2 * self.sigma * math.sqrt(2 * level / pulls)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        return stochastic_bound(ucb1_bound, problem, gaps, self.given_sigma)
