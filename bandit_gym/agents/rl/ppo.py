"""Proximal policy optimisation."""

import math

from bandit_gym.agents.rl import policy_gradient
from bandit_gym.agents.rl.learner import HORIZON, OnlineLearner
from bandit_gym.agents.rl.overrides import Settings
from bandit_gym.protocol import Problem
from bandit_gym.registry import register


@register("ppo", HORIZON, default=22, style="red dashed")
class PPO(OnlineLearner):
    """Proximal policy optimisation from stable-baselines3, learning online from blank weights.

    After each batch of pulls it takes two steps up the policy gradient, and the second skips
    pulls whose chance has already moved by half (Schulman et al. 2017, arXiv:1707.06347).

    `PPO(learning_rate=0.1)` overrides a setting; `PPO(preset='library')` has the library's own.
    """

    algorithm = "PPO"

    def bandit_preset(self, problem: Problem, horizon: int) -> Settings:
        given = self.overrides
        usual = policy_gradient.rollout_length(16, horizon)
        n_steps: int = given.get("n_steps") or given.get("batch_size", usual)
        batch_size: int = given.get("batch_size", n_steps)
        n_epochs = given.get("n_epochs", 2)
        n_updates = n_epochs * math.ceil(n_steps / batch_size)
        # With all of the bonus that suits A2C, PPO explores too long.
        shared = policy_gradient.preset(problem, horizon, given, n_steps, n_updates, entropy=0.5)
        return shared | {"batch_size": batch_size, "n_epochs": n_epochs, "clip_range": 0.5}
