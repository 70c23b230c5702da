"""Full-information tasks that need no table."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bandit_gym.arguments import array, number, whole
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.fixed import ODD_TWENTIETHS
from bandit_gym.tasks.sequence import RewardSequence
from bandit_gym.tasks.streams import CONTEXT, MAX_ARMS, NOISE, uniform, uniform_range


@compiled
class Experts(RewardSequence):
    """Independent experts that each pay 0 or 1, with the given means."""

    def __init__(
        self, means: ArrayLike = ODD_TWENTIETHS, horizon: int = 10_000, mixture: bool = False
    ) -> None:
        self.means = array("means", means, least=0, most=1)
        super().__init__(len(self.means), horizon, mixture)

    def rewards_of_round(self, action: Any) -> Floats:
        draw = uniform_range(self.world, NOISE, self.played * self.n_arms, self.n_arms)
        return (draw < self.means) * np.float64(1)


@compiled
class Alternating(RewardSequence):
    """Two experts who take turns to pay, so that the leader so far is always wrong.

    The rewards are (0.5, 0), then (0, 1) and (1, 0) in turn.
    """

    def __init__(self, horizon: int = 1000, mixture: bool = False) -> None:
        super().__init__(2, horizon, mixture)

    def rewards_of_round(self, action: Any) -> Floats:
        rewards = np.zeros(2)
        rewards[self.played % 2] = 1.0 if self.played else 0.5
        return rewards


@compiled
class Thresholds(RewardSequence):
    """Online classification by thresholds, each of which pays 1 when it is right.

    A point x is uniform in [0, 1]. Its label is whether x >= threshold, flipped with chance
    `noise`. The arms are evenly spaced thresholds from 0 to 1.
    """

    def __init__(
        self,
        threshold: float = 0.5,
        noise: float = 0.1,
        n_arms: int = 65,
        horizon: int = 1000,
        mixture: bool = False,
    ) -> None:
        self.threshold = number("threshold", threshold, least=0, most=1)
        self.noise = number("noise", noise, least=0, most=1)
        self.cuts = np.linspace(0, 1, whole("n_arms", n_arms, most=MAX_ARMS))
        super().__init__(tuple(f"x >= {cut:.7g}" for cut in self.cuts), horizon, mixture)

    def rewards_of_round(self, action: Any) -> Floats:
        x = uniform(self.world, CONTEXT, self.played)
        label = (x >= self.threshold) != (uniform(self.world, NOISE, self.played) < self.noise)
        rewards: Floats = ((x >= self.cuts) == label) * 1.0
        return rewards
