"""Deep Q-learning."""

from agents.rl.learner import OnlineLearner
from agents.rl.overrides import Settings
from bandit_gym.protocol import Problem


class DQN(OnlineLearner):
    """Deep Q-learning, learning online from blank weights."""

    algorithm = "DQN"

    def bandit_preset(self, problem: Problem, horizon: int) -> Settings:
        return {
            "gamma": 0.0,
            "learning_rate": 0.002,
            "learning_starts": min(50, horizon // 10),
            "batch_size": 256,
            "train_freq": 4,
            "buffer_size": horizon,
            "exploration_fraction": 0.1,
            "exploration_initial_eps": 0.7,
            "exploration_final_eps": 0.01,
            "policy_kwargs": {"net_arch": []},
        }
