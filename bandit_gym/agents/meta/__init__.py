"""The meta-trained agent: its play and its saved policy."""

from bandit_gym.agents.meta.agent import Meta, UnfamiliarTaskWarning

__all__ = ["Meta", "UnfamiliarTaskWarning"]
