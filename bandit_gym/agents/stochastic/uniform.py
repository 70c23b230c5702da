import numpy as np

from bandit_gym.agents.checks import check_reward
from bandit_gym.agents.choice import any_of
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register


@register("random", default=10, style="grey dotted")
@compiled
class Random:
    """Pull a uniformly random arm, as an A/B test does while it runs.

    Its expected regret is exactly T times the mean gap: the level that any learner must beat.
    """

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.n_arms, self.rng = problem.n_arms, rng

    def probabilities(self, observation: object) -> Floats:
        return np.full(self.n_arms, 1 / self.n_arms)

    def act(self, observation: object) -> int:
        return any_of(self.n_arms, self.rng)

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        check_reward(reward)
