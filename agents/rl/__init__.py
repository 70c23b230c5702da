"""Stable-baselines3's learners, playing online from blank weights within one life."""

from agents.rl.a2c import A2C
from agents.rl.dqn import DQN
from agents.rl.ppo import PPO

__all__ = ["A2C", "DQN", "PPO"]
