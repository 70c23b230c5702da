import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.models.families import family_for
from bandit_gym.agents.stochastic.index import ArgmaxAgent
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register


@register("imed", needs.REWARD_MODEL, style="orange dashed")
@compiled
class IMED(ArgmaxAgent):
    """Indexed minimum empirical divergence: pull the arm with the least evidence against it.

    That is the least of pulls * kl(mean, the best mean) + log(pulls), with kl as in kl-ucb.

    It meets the Lai-Robbins rate with no root to find (Honda and Takemura 2015). That is a limit,
    so no bound is reported.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.family, self.best_mean = family_for(problem, self.given_sigma), 0.0

    def choose(self) -> int:
        self.best_mean = -math.inf
        for arm in range(self.n_arms):
            if self.pulls[arm] > 0:
                self.best_mean = max(self.best_mean, self.mean(arm))
        return super().choose()

    def index(self, arm: int) -> float:
        pulls = self.started(arm)
        return -(pulls * self.family.kl(self.mean(arm), self.best_mean) + math.log(pulls))

    def note(self, arm: int, reward: float) -> float:
        return self.family.statistic(reward)
