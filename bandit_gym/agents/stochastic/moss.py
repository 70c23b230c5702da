import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon, stochastic_bound
from bandit_gym.agents.stochastic.index import IndexAgent
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import moss_bound


@register("moss", needs.SUB_GAUSSIAN, needs.horizon(), style="olive")
@compiled
class MOSS(IndexAgent):
    """UCB with the best worst case: an arm's bonus ends at its even share of the pulls.

    bonus = sigma * sqrt(4 * max(0, log(T / (n * pulls))) / pulls)

    On sigma-sub-Gaussian arms the regret is at most 39 * sigma * sqrt(n * T) plus the gaps' sum
    (Audibert and Bubeck 2009; this form is Lattimore and Szepesvári 2020, theorem 9.1).
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.even_share = known_horizon(problem) / problem.n_arms

    def bonus(self, pulls: float) -> float:
        if pulls >= self.even_share:
            return 0.0
        return self.sigma * math.sqrt(4 * math.log(self.even_share / pulls) / pulls)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        return stochastic_bound(moss_bound, problem, gaps, self.given_sigma)
