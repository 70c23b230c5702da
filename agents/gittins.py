import numpy as np

from agents.parts.choice import best_of
from agents.parts.counts import CountKeeper
from bandit_gym.errors import CannotPlay
from bandit_gym.protocol import Problem, compiled
from bandit_gym.theory.gittins import LONGEST_HORIZON, index_table


@compiled
class Gittins(CountKeeper):
    """Pull the arm with the largest finite-horizon Gittins index.

    index = the largest sure reward per round that is no better than trying the arm, with the
    option to switch to that reward for the rounds left

    For Bernoulli arms with the task's Beta prior, or a uniform one, and at most 500 pulls. With
    discounting and no horizon the index is optimal (Gittins 1979). This one is only near it: see
    `BayesOptimal`.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.begin(problem, rng, "gittins")
        if self.horizon > LONGEST_HORIZON:
            raise CannotPlay(
                f"gittins serves at most {LONGEST_HORIZON} pulls; for {self.horizon:,} use thompson"
            )
        self.table, self.starts = index_table(self.horizon, self.prior)
        self.indices = np.zeros(problem.n_arms)

    def index(self, arm: int) -> float:
        pulls = self.pulls[arm]
        row = self.starts[pulls] + self.wins[arm] * (self.horizon - pulls)
        return float(self.table[row + self.rounds_left - 1])

    def act(self, observation: object) -> int:
        self.require_a_round()
        for arm in range(len(self.indices)):
            self.indices[arm] = self.index(arm)
        return best_of(self.indices, self.rng)

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.record(action, reward)
