"""Feedback rules: when the agent hears of a pull."""

from typing import Any, Protocol

from bandit_gym.protocol import compiled


class Feedback(Protocol):
    def send(self, agent: Any, observation: Any, action: Any, reward: float, after: Any) -> None:
        """Take a pull, and the observation after it, for the agent's `update`."""


@compiled
class Instant:
    """The agent hears of each pull before its next."""

    def send(self, agent: Any, observation: Any, action: Any, reward: float, after: Any) -> None:
        agent.update(observation, action, reward, after)
