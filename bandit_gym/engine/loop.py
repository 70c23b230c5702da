"""The loop of one run. It is written once, and runs as Python or compiled."""

from typing import Any

from numpy.typing import NDArray

from bandit_gym.engine.feedback import Feedback
from bandit_gym.engine.goals import Goal
from bandit_gym.marks import is_deferring
from bandit_gym.protocol import Floats, Ints, compiled
from bandit_gym.tasks.base import Task


@compiled
class Run:
    """A task, an agent, a feedback rule and a goal, all reset.

    At each round listed in `checkpoints`, the goal's totals go into a row of `trace`. Every action
    and reward is kept for as long as `actions` and `rewards` have room.
    """

    def __init__(
        self,
        task: Task,
        agent: Any,
        feedback: Feedback,
        goal: Goal,
        checkpoints: Ints,
        trace: Floats,
        actions: NDArray[Any],
        rewards: Floats,
    ) -> None:
        self.task, self.agent, self.feedback, self.goal = task, agent, feedback, goal
        self.checkpoints, self.trace = checkpoints, trace
        self.actions, self.rewards, self.room = actions, rewards, len(rewards)
        self.round, self.last_round = 0, task.horizon
        self.rows_traced, self.next_checkpoint = 0, int(checkpoints[0])

    def play(self, stop: int) -> None:
        """Play on until `stop` rounds are done, or the goal is reached."""
        task, agent, feedback = self.task, self.agent, self.feedback
        feedback.deliver(agent, self.round)
        observation = task.observe()
        while self.round < stop and not is_deferring(self):
            shown = feedback.visible(observation)
            action = agent.act(shown)
            if is_deferring(self):
                break
            reward = self.pull(action)
            observation = task.observe()
            feedback.send(agent, shown, action, reward, observation, self.round + 1)
            if self.end_round():
                break

    def pull(self, action: Any) -> float:
        """Make this round's pull, and return its reward."""
        accepted = self.task.accept(action)
        outcome = self.task.pull(accepted)
        self.goal.count_pull(outcome)
        if self.round < self.room:
            self.actions[self.round] = accepted
            self.rewards[self.round] = outcome[0]
        return outcome[0]

    def end_round(self) -> bool:
        """Count the round, and say whether the goal ends the run with it."""
        self.round += 1
        if self.round == self.next_checkpoint:
            self.trace_row()
        if not self.goal.is_reached(self.agent):
            return False
        self.last_round = self.round
        while self.rows_traced < len(self.checkpoints):
            self.trace_row()
        return True

    def trace_row(self) -> None:
        for column, total in enumerate(self.goal.running_totals()):
            self.trace[self.rows_traced, column] = total
        self.rows_traced += 1
        if self.rows_traced < len(self.checkpoints):
            self.next_checkpoint = int(self.checkpoints[self.rows_traced])
