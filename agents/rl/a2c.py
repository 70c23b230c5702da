"""Advantage actor-critic."""

from agents.rl import policy_gradient
from agents.rl.learner import OnlineLearner
from agents.rl.overrides import Settings
from bandit_gym.protocol import Problem


class A2C(OnlineLearner):
    """Advantage actor-critic, learning online from blank weights."""

    algorithm = "A2C"

    def bandit_preset(self, problem: Problem, horizon: int) -> Settings:
        return policy_gradient.preset(problem, horizon, 8)
