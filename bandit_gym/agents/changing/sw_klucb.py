import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.changing.forgetting import WINDOW, SlidingWindowAgent
from bandit_gym.agents.models.families import family_for
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register


@register("sw-klucb", needs.REWARD_MODEL, WINDOW, style="indigo")
@compiled
class SWKLUCB(SlidingWindowAgent):
    """kl-ucb on the latest rounds alone.

    index = the largest q with pulls * kl(mean, q) <= log(all pulls), all counted in the window

    The window is sw-ucb's (after Garivier and Moulines 2011).
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.family = family_for(problem, self.given_sigma)

    def index(self, arm: int) -> float:
        return self.family.upper_bound(self.mean(arm), self.level / self.started(arm))

    def note(self, arm: int, reward: float) -> float:
        return self.family.statistic(reward)
