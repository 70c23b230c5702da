"""The multi-armed task made from a user's own table."""

import warnings
from typing import Any

import numpy as np
from scipy.special import gammaincinv, ndtri

from bandit_gym.arguments import one_of
from bandit_gym.data import ArmTable, read_arms
from bandit_gym.data.forms.pull_log import FEW_REWARDS
from bandit_gym.errors import DataWarning
from bandit_gym.inference.hierarchical import reward_variances
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.base import bounded
from bandit_gym.tasks.finished_test import gain_over, model_of
from bandit_gym.tasks.multi_armed import MultiArmed
from bandit_gym.tasks.streams import INSTANCE, Words, uniforms
from bandit_gym.tasks.tables import read_for, reward_range
from bandit_gym.theory.identification import least_pulls


@compiled
class Data(MultiArmed):
    """Arms made from a table: counts per arm, means and variances, or a log with a row per pull.

    `means="observed"` takes the table's means as true, and resamples its rewards.

    `means="posterior"` draws the means anew at each reset, from a Dirichlet posterior that adds two
    pulls to each arm, spread evenly over its rewards. For rewards of 0 and 1, that is the posterior
    of a uniform prior.

    Both take noise for gaps. `means="shrunk"` draws the means from a hierarchical model, in which
    the table says how far its arms differ, and measures the `gain` over the table's own split.

    Rewards other than 0 and 1 are normal, with each arm's own variance or the pooled one if that is
    larger, where the means are shrunk or the table lists no rewards.
    """

    def __init__(
        self,
        data: Any = None,
        means: str = "observed",
        horizon: int | None = None,
        shuffle: bool = False,
        **reading: Any,
    ) -> None:
        self.redraws = one_of("means", means, ("observed", "posterior", "shrunk")) != "observed"
        table = read_for(self, read_arms, data, **reading)
        self.reading, self.digest = table.reading, table.digest
        self.fixed_means, self.table_pulls = table.means, table.pulls
        self.model = model_of(table) if means == "shrunk" else None
        self.payoffs, self.counts, self.starts = table.payoffs, table.counts, table.starts
        self.edges = np.concatenate([[0.0], self.counts.cumsum()])
        self.resamples = self.model is None and len(table.payoffs) > 0
        self.is_rate = table.is_rate
        self.is_normal = not (self.resamples or table.is_rate)
        if self.resamples:
            totals = np.add.reduceat(self.counts * np.abs(self.payoffs), self.starts[:-1])
            self.sizes = totals / table.pulls
        self.deviations = np.empty(0)
        if self.is_normal:
            self.deviations = np.sqrt(reward_variances(table.pulls, table.variances))
            noise = {"sigma": float(self.deviations.max())}
        else:
            noise = bounded(*reward_range(table.payoffs)) if self.resamples else bounded(0.0, 1.0)
            if (deviation := deviation_of_amounts(table)) < noise["sigma"]:
                # It is no sub-Gaussian scale, so the theorems do not hold with it.
                noise["sigma"], self.has_theorems = deviation, False
                self.reading += (
                    f"\nAgents are told sigma={deviation:.4g}, the largest standard deviation of an"
                    " arm. Those that work from the rewards' range explore more than that needs."
                )
        pulls = int(table.pulls.sum())
        super().__init__(table.names, pulls if horizon is None else horizon, shuffle, **noise)
        if self.model:
            self.chance_of_a_tie = self.model.chance_equal
            self.measures = {"gain": gain_over(table, self.model)}
        elif table.doubt:
            warnings.warn(table.doubt, DataWarning, stacklevel=2)

    @property
    def gain(self) -> float:
        """What the pulls so far are worth, less what the table's own split would make of them."""
        split = self.table_pulls[self.order] / self.table_pulls.sum()
        # From the gaps, so that equal arms give exactly 0.
        return float((self.pulls.sum() * split - self.pulls) @ self.gaps)

    def least_pulls(self, delta: float) -> float | None:
        return least_pulls(self.means.max() - self.gaps, None, delta) if self.is_rate else None

    def resets_alike(self) -> bool:
        return not (self.shuffle or self.redraws)

    def draw_means(self, world: int | Words) -> Floats:
        if not self.redraws:
            return self.fixed_means
        if self.resamples:
            return self.reweighted_means(world)
        if self.model:
            draws = uniforms(world, INSTANCE, np.arange(self.n_arms + 2))
            means: Floats = self.model.worlds(draws[None])[0]
            return means
        noise = ndtri(uniforms(world, INSTANCE, np.arange(self.n_arms)))
        return self.fixed_means + noise * self.deviations / np.sqrt(self.table_pulls)

    def reweighted_means(self, world: int | Words) -> Floats:
        lengths, firsts = np.diff(self.starts), self.starts[:-1]
        draw = uniforms(world, INSTANCE, np.arange(len(self.counts)))
        weights = gammaincinv(self.counts + np.repeat(2 / lengths, lengths), draw)
        self.edges = np.concatenate([[0.0], weights.cumsum()])
        return np.add.reduceat(weights * self.payoffs, firsts) / np.add.reduceat(weights, firsts)

    def payoff(self, arm: int, draw: float) -> float:
        if self.is_normal:
            return float(self.means[arm] + self.deviations[self.order[arm]] * ndtri(draw))
        if not self.resamples:
            return 1.0 if draw < self.means[arm] else 0.0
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


def deviation_of_amounts(table: ArmTable) -> float:
    """The largest arm's standard deviation, or infinity for a scale of a few rewards.

    The range of amounts such as revenue is set by one large order, and says little of their noise.
    """
    varying = table.variances[table.variances > 0]
    if len(varying) == 0 or len(np.unique(table.payoffs)) <= FEW_REWARDS:
        return np.inf
    return float(np.sqrt(varying.max()))
