import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import check_reward
from bandit_gym.agents.choice import any_of, best_of
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register


@register("ftl", needs.full_information("greedy"), default=9, style="sky dashdot")
@compiled
class FTL:
    """Follow the leader: play the expert with the best total so far.

    That is empirical risk minimisation, with an oracle call after every round; `oracle_calls`
    counts them. On i.i.d. examples its regret is O(sqrt(d * T)) for VC dimension d. On rewards
    that alternate it is linear (Shalev-Shwartz 2012); there use Hedge.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng = rng
        self.totals = np.zeros(problem.n_arms)
        self.leader = any_of(problem.n_arms, rng)
        self.rounds = self.oracle_calls = 0

    def act(self, observation: object) -> int:
        return self.leader

    def update(
        self, observation: object, action: object, reward: float, next_observation: Floats
    ) -> None:
        check_reward(reward + next_observation.sum())
        self.totals += next_observation
        self.rounds += 1
        if self.is_due(self.rounds):
            self.leader = best_of(self.totals, self.rng)
            self.oracle_calls += 1

    @staticmethod
    def is_due(rounds: int) -> bool:
        return True
