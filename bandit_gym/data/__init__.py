"""A user's table as the arrays that a task needs. Nothing here prints or warns."""

from bandit_gym.data.arms import ArmTable, read_arms
from bandit_gym.data.examples import ExampleTable, read_examples
from bandit_gym.data.rounds import RoundTable, read_rounds

__all__ = ["ArmTable", "ExampleTable", "RoundTable", "read_arms", "read_examples", "read_rounds"]
