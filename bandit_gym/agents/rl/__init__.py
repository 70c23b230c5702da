"""Online learners from stable-baselines3, trained models as agents, and a VecEnv adapter."""

from typing import TYPE_CHECKING, Any

from bandit_gym.agents.rl.a2c import A2C
from bandit_gym.agents.rl.dqn import DQN
from bandit_gym.agents.rl.frozen import Frozen
from bandit_gym.agents.rl.ppo import PPO
from bandit_gym.agents.rl.sb3 import SB3

if TYPE_CHECKING:
    from bandit_gym.agents.rl.vec_env import SB3VecEnv as SB3VecEnv

__all__ = ["A2C", "DQN", "PPO", "SB3", "Frozen"]


def __getattr__(name: str) -> Any:
    # The adapter's base class imports torch, which takes seconds and may not be installed.
    if name != "SB3VecEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bandit_gym.agents.rl.vec_env import SB3VecEnv

    return SB3VecEnv
