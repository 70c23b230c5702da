"""Proximal policy optimisation."""

from agents.rl import policy_gradient
from agents.rl.learner import OnlineLearner
from agents.rl.overrides import Settings
from bandit_gym.protocol import Problem


class PPO(OnlineLearner):
    """Proximal policy optimisation, learning online from blank weights."""

    algorithm = "PPO"

    def bandit_preset(self, problem: Problem, horizon: int) -> Settings:
        return policy_gradient.preset(problem, horizon, 16) | {"batch_size": 16, "n_epochs": 1}
