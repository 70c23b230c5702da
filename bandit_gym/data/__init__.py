"""A user's table as the arrays that a task needs. Nothing here prints or warns."""

from bandit_gym.data.forms.arms import ArmTable, read_arms
from bandit_gym.data.forms.examples import ExampleTable, read_examples
from bandit_gym.data.forms.rounds import RoundTable, read_rounds

__all__ = ["ArmTable", "ExampleTable", "RoundTable", "read_arms", "read_examples", "read_rounds"]
