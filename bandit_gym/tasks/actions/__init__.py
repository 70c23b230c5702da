"""The kinds of action. Each is one class, and no other code asks which of them it has."""

from bandit_gym.protocol import Problem
from bandit_gym.tasks.actions.arm import Arm, as_arm
from bandit_gym.tasks.actions.kind import ActionKind
from bandit_gym.tasks.actions.mixture import Mixture

__all__ = ["ActionKind", "action_kind", "as_arm"]

KINDS: dict[str, type[ActionKind]] = {"arm": Arm, "mixture": Mixture}


def action_kind(problem: Problem) -> ActionKind:
    return KINDS[problem.action](problem)
