"""Six classic agents as a textbook writes them. The fast ones are in `bandit_gym.agents`."""

from .action_elimination import ActionElimination
from .elimination import PhasedElimination
from .etc import ETC
from .hedge import Hedge
from .thompson import Thompson
from .ucb import UCB

__all__ = ["ETC", "UCB", "ActionElimination", "Hedge", "PhasedElimination", "Thompson"]
