"""The loop of one run. It is written once, and runs as Python or compiled."""

from typing import Any

from numpy.typing import NDArray

from bandit_gym.protocol import Floats, Ints, compiled
from bandit_gym.tasks.base import Task

REGRET, REWARD, BEST_PULLS = range(3)


@compiled
class Run:
    """An agent and a task, both reset, and the score so far.

    At each round listed in `marks`, the score goes into a row of `trace`. Every action and reward
    is kept for as long as `actions` and `rewards` have room.
    """

    def __init__(
        self,
        task: Task,
        agent: Any,
        marks: Ints,
        trace: Floats,
        actions: NDArray[Any],
        rewards: Floats,
    ) -> None:
        self.task, self.agent = task, agent
        self.marks, self.trace = marks, trace
        self.actions, self.rewards, self.room = actions, rewards, len(rewards)
        self.round = 0
        self.marked = 0
        self.next_mark = int(marks[0])
        self.total_regret = 0.0
        self.total_reward = 0.0
        self.best_pulls = 0

    def play(self, stop: int) -> None:
        """Play on until `stop` rounds are done."""
        task, agent = self.task, self.agent
        observation = task.observe()
        while self.round < stop:
            action = agent.act(observation)
            if is_deferring(self):
                break
            reward = self.score(task.accept(action))
            next_observation = task.observe()
            agent.update(observation, action, reward, next_observation)
            observation = next_observation
            self.round += 1
            if is_deferring(self):
                break

    def score(self, action: Any) -> float:
        """Make this round's pull, and return its reward."""
        reward, regret, _, is_best = self.task.pull(action)
        self.total_regret += regret
        self.total_reward += reward
        self.best_pulls += is_best
        if self.round < self.room:
            self.actions[self.round] = action
            self.rewards[self.round] = reward
        if self.round + 1 == self.next_mark:
            self.mark()
        return reward

    def mark(self) -> None:
        self.trace[self.marked, REGRET] = self.total_regret
        self.trace[self.marked, REWARD] = self.total_reward
        self.trace[self.marked, BEST_PULLS] = self.best_pulls
        self.marked += 1
        if self.marked < len(self.marks):
            self.next_mark = int(self.marks[self.marked])


def is_deferring(run: Run) -> bool:
    """Whether a `between_rounds` method waits to be called. In Python it has been already."""
    return False
