"""Tasks whose arms each pay independent draws from a fixed distribution."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from bandit_gym.arguments import flag, number
from bandit_gym.protocol import Floats, GridPrior
from bandit_gym.tasks.base import Outcome, Task, bounded
from bandit_gym.tasks.streams import Words, permutation, uniform
from bandit_gym.tasks.ties import gaps_of
from bandit_gym.theory.identification import least_pulls


class MultiArmed(Task):
    """A subclass gives either `fixed_means` or `draw_means`, and says how an arm pays."""

    fixed_means: Floats
    sizes: Floats | None = None
    """The size of the terms that each mean is summed from, in the order of the names."""

    def __init__(
        self, names: tuple[str, ...] | int, horizon: int, shuffle: bool, **known: Any
    ) -> None:
        super().__init__(names, horizon, **known)
        self.shuffle = flag("shuffle", shuffle)
        self.prior = self.problem.prior
        self.means: Floats = np.empty(0)

    def resets_alike(self) -> bool:
        return not self.shuffle and hasattr(self, "fixed_means")

    def draw_means(self, world: int | Words) -> Floats:
        """The arms' means, in the order of their names. A column of worlds gives a row each."""
        return self.fixed_means

    @abstractmethod
    def payoff(self, arm: int, draw: float) -> float:
        """The arm's reward, from a uniform draw."""

    def reset(self, world: int) -> None:
        self.world = world
        self.pulls = np.zeros(self.n_arms, np.int64)
        means = self.draw_means(world)
        if self.shuffle:
            self.order = permutation(world, self.n_arms)
            means = means[self.order]
            if isinstance(self.prior, GridPrior):
                shuffled = replace(self.prior, means=self.prior.means[:, self.order])
                self.problem = replace(self.problem, prior=shuffled)
        if means is not self.means:
            self.means = means
            self.gaps = gaps_of(means, None if self.sizes is None else self.sizes[self.order])
            self.best_arm = int(self.gaps.argmin())

    def pull(self, arm: int) -> Outcome:
        count = int(self.pulls[arm]) + 1
        self.pulls[arm] = count
        gap = float(self.gaps[arm])
        return self.payoff(arm, uniform(self.world, arm, count)), gap, self.best_arm, gap == 0.0

    def has_separate_arms(self) -> bool:
        """Whether a pull tells of its own arm alone, and not of a shared parameter."""
        return self.problem.context == "none" and not isinstance(self.prior, GridPrior)


class SyntheticArms(MultiArmed):
    """Arms whose payoff follows from their mean alone, so that many can be played at once."""

    @abstractmethod
    def payoffs(self, means: Floats, draw: Floats) -> Floats:
        """`payoff` over arrays."""


class BernoulliArms(SyntheticArms):
    """Arms that pay 1 with their mean as the chance, and 0 otherwise."""

    def __init__(self, n_arms: int, horizon: int, shuffle: bool, **known: Any) -> None:
        super().__init__(n_arms, horizon, shuffle, **bounded(0.0, 1.0), **known)

    def payoff(self, arm: int, draw: float) -> float:
        return 1.0 if draw < self.means[arm] else 0.0

    def payoffs(self, means: Floats, draw: Floats) -> Floats:
        return (draw < means).astype(np.float64)

    def least_pulls(self, delta: float) -> float | None:
        means = self.means.max() - self.gaps
        return least_pulls(means, None, delta) if self.has_separate_arms() else None


class GaussianArms(SyntheticArms):
    """Arms that pay their mean plus normal noise."""

    def __init__(
        self, n_arms: int, sigma: float, horizon: int, shuffle: bool, **known: Any
    ) -> None:
        self.sigma = number("sigma", sigma, least=0)
        super().__init__(n_arms, horizon, shuffle, sigma=self.sigma, **known)

    def payoff(self, arm: int, draw: float) -> float:
        return float(self.means[arm] + self.sigma * ndtri(draw))

    def payoffs(self, means: Floats, draw: Floats) -> Floats:
        return means + self.sigma * ndtri(draw)

    def least_pulls(self, delta: float) -> float | None:
        return least_pulls(-self.gaps, self.sigma, delta) if self.has_separate_arms() else None
