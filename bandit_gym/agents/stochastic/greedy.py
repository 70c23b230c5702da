import copy

import numpy as np
from numpy.typing import NDArray

from bandit_gym.agents.stochastic.index import IndexAgent
from bandit_gym.protocol import Floats, compiled
from bandit_gym.registry import register


@register("greedy", style="grey")
@compiled
class Greedy(IndexAgent):
    """Pull each arm once, then always the best mean so far.

    One unlucky reward can hide the best arm for good, so its regret is linear in T (Sutton and
    Barto 2018, section 2.3).
    """

    def __init__(self) -> None:
        super().__init__()

    def bonus(self, pulls: float) -> float:
        return 0.0

    def probabilities(self, observation: object) -> Floats:
        """The arms that tie for the best index share equally."""
        # The next `act` first counts the latest pull as pending, which may lower its index.
        ahead = copy.copy(self)
        ahead.pending = self.pending.copy()
        ahead.count_overdue()
        indices = np.array(
            [
                ahead.index(arm) if ahead.has_index(arm) else ahead.sweep_index(arm)
                for arm in range(self.n_arms)
            ]
        )
        is_best: NDArray[np.bool_] = indices == indices.max()
        return is_best / np.count_nonzero(is_best)
