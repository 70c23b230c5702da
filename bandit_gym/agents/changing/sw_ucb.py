import math

from bandit_gym.agents import needs
from bandit_gym.agents.changing.forgetting import WINDOW, SlidingWindowAgent
from bandit_gym.protocol import compiled
from bandit_gym.registry import register


@register("sw-ucb", needs.sub_gaussian("sw-klucb"), WINDOW, style="sky dashed")
@compiled
class SWUCB(SlidingWindowAgent):
    """Sliding-window UCB, which remembers only the latest rounds.

    bonus = 2 * sigma * sqrt(0.6 * log(all pulls) / pulls), with pulls counted in the window

    By default window = 2 * sqrt(T * log(T) / changes). Dynamic regret is then of order
    sqrt(T * changes * log(T)) (Garivier and Moulines 2011, where sigma = 1/2).
    """

    def index(self, arm: int) -> float:
        return self.mean(arm) + 2 * self.sigma * math.sqrt(0.6 * self.level / self.started(arm))
