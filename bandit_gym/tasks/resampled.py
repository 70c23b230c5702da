"""The multi-armed task made from a user's own table."""

import warnings
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from bandit_gym.arguments import one_of
from bandit_gym.data import read_arms
from bandit_gym.errors import DataWarning
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.base import bounded
from bandit_gym.tasks.multi_armed import MultiArmed
from bandit_gym.tasks.streams import INSTANCE, Words, uniforms
from bandit_gym.tasks.tables import read_for, reward_range


@compiled
class Data(MultiArmed):
    """Arms that resample a table: counts per arm, or a log with a row per pull.

    `means="observed"` takes the table's rates as true. `means="posterior"` draws them anew at each
    reset, from a Dirichlet posterior that adds two pulls to each arm, spread evenly over its
    rewards. For rewards of 0 and 1, that is the posterior of a uniform prior.
    """

    def __init__(
        self,
        data: Any = None,
        means: str = "observed",
        horizon: int | None = None,
        shuffle: bool = False,
        **reading: Any,
    ) -> None:
        self.redraws = one_of("means", means, ("observed", "posterior")) == "posterior"
        table = read_for(self, read_arms, data, **reading)
        self.reading, self.digest = table.reading, table.digest
        if table.doubt and not self.redraws:
            warnings.warn(table.doubt, DataWarning, stacklevel=2)
        self.payoffs, self.counts, self.starts = table.payoffs, table.counts, table.starts
        self.fixed_means = table.means
        self.edges = np.concatenate([[0.0], self.counts.cumsum()])
        firsts = self.starts[:-1]
        self.sizes = np.add.reduceat(self.counts * np.abs(self.payoffs), firsts)
        self.sizes /= np.add.reduceat(self.counts, firsts)
        super().__init__(
            table.names,
            int(self.counts.sum()) if horizon is None else horizon,
            shuffle,
            **bounded(*reward_range(self.payoffs)),
        )

    def resets_alike(self) -> bool:
        return not (self.shuffle or self.redraws)

    def draw_means(self, world: int | Words) -> Floats:
        if not self.redraws:
            return self.fixed_means
        lengths, firsts = np.diff(self.starts), self.starts[:-1]
        draw = uniforms(world, INSTANCE, np.arange(len(self.counts)))
        weights = gammaincinv(self.counts + np.repeat(2 / lengths, lengths), draw)
        self.edges = np.concatenate([[0.0], weights.cumsum()])
        return np.add.reduceat(weights * self.payoffs, firsts) / np.add.reduceat(weights, firsts)

    def payoff(self, arm: int, draw: float) -> float:
        # Entry k of the table owns the stretch from edges[k] to edges[k + 1]: bisect for it.
        first, end = self.starts[self.order[arm]], self.starts[self.order[arm] + 1]
        point = self.edges[first] + draw * (self.edges[end] - self.edges[first])
        while end - first > 1:
            middle = (first + end) >> 1
            if point < self.edges[middle]:
                end = middle
            else:
                first = middle
        return float(self.payoffs[first])
