import math
from dataclasses import replace
from typing import cast

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.models.priors import ArmPosterior, Prior, checked_prior, posterior_for
from bandit_gym.agents.stochastic.index import RisingIndexAgent
from bandit_gym.errors import InputError
from bandit_gym.protocol import BetaPrior, GridPrior, Problem, compiled
from bandit_gym.registry import register


@register("bayes-ucb", needs.REWARD_MODEL, style="indigo dotted")
@compiled
class BayesUCB(RisingIndexAgent):
    """UCB whose index is a quantile of the posterior.

    index = the 1 - 1/t quantile of the arm's mean

    The posterior, `sigma` and `prior` are thompson's, but arms are always taken as independent. On
    Bernoulli arms it meets the Lai-Robbins rate (Kaufmann, Cappé and Garivier 2012, with their
    logarithmic factor left out, as they advise). That is a limit, so no bound is reported.
    """

    RENEWALS = 32  # a quantile is dear

    def __init__(self, sigma: float | None = None, prior: Prior = None) -> None:
        super().__init__(sigma)
        self.given_prior = checked_prior(prior, sigma)
        if isinstance(prior, GridPrior):
            raise InputError("it takes arms as independent, which under a GridPrior they are not")

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        if isinstance(problem.prior, GridPrior):
            problem = replace(problem, prior=BetaPrior())
        posterior = posterior_for(problem, self.given_prior, self.given_sigma, rng)
        self.posterior = cast(ArmPosterior, posterior)
        self.floor_level = self.ceiling_level = self.level(1)

    def level(self, t: float) -> float:
        return 1 - 1 / max(t, 2)  # in round 1 all arms tie, at any level

    def has_index(self, arm: int) -> bool:
        return True  # a prior gives one before any reward

    def index_at(self, arm: int, level: float) -> float:
        quantile = self.posterior.quantile(arm, level, self.pending[arm])
        return quantile if quantile < math.inf else self.sweep_index(arm)

    def floor(self, arm: int) -> float:
        if self.pending[arm] > 0:
            return -math.inf
        return self.posterior.quantile_at_least(arm, self.floor_level)

    def detail(self, arm: int) -> float:
        return self.index_at(arm, 0.75)

    def note(self, arm: int, reward: float) -> float:
        self.posterior.observe(arm, reward)
        return reward
