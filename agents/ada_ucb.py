import math

import numpy as np

from agents.parts.checks import known_horizon
from agents.parts.choice import best_of
from agents.parts.index import MeanKeeper
from bandit_gym.protocol import Problem, compiled


@compiled
class AdaUCB(MeanKeeper):
    """UCB whose confidence adapts to how many arms are still in contention.

    bonus = sigma * sqrt(2 * L(T / H) / pulls), with L(x) = log((x + e) * sqrt(log(x + e)))
    H = the sum over all arms j of min(pulls, sqrt(pulls * pulls_j))

    After Lattimore 2018, who proves it both minimax and asymptotically optimal on Gaussian arms.
    The formula is second-hand and checked only by its low regret, so no bound is reported.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.horizon = float(known_horizon(problem, "ada-ucb"))
        self.crowds = np.zeros(problem.n_arms)
        self.indices = np.full(problem.n_arms, math.inf)

    def bonus(self, arm: int) -> float:
        pulls = self.pulls[arm]
        x = self.horizon / (math.sqrt(pulls) * self.crowds[arm])
        level = math.log((x + math.e) * math.sqrt(math.log(x + math.e)))
        return self.sigma * math.sqrt(2 * level / pulls)

    def index(self, arm: int) -> float:
        return float(self.indices[arm])

    def act(self, observation: object) -> int:
        return best_of(self.indices, self.rng)

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.record(action, reward)
        # An arm's crowd is H / sqrt(pulls) = Σ_j sqrt(min(pulls, pulls_j)). A pull changes only the
        # terms that pair this arm with one pulled at least as often, which saves O(n²) a round.
        pulls = self.pulls[action]
        growth = math.sqrt(pulls) - math.sqrt(pulls - 1)
        for other in range(self.n_arms):
            if self.pulls[other] >= pulls:
                self.crowds[action] += growth
                if other != action:
                    self.crowds[other] += growth
                    self.indices[other] = self.mean(other) + self.bonus(other)
        self.indices[action] = self.mean(action) + self.bonus(action)
