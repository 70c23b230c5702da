"""A user's table as the arrays that a task needs. Nothing here prints or warns."""

from bandit_gym.data.arms import ArmTable, read_arms

__all__ = ["ArmTable", "read_arms"]
