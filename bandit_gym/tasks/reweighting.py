"""A table's own rewards, weighted anew so that each arm has a given mean."""

import numpy as np

from bandit_gym.data import ArmTable
from bandit_gym.protocol import Floats, Ints


class Reweighting:
    """An arm pays from two parts of its rewards: those up to its mean, and those above.

    The chance of each part makes the mean come true. For a part that the arm lacks, as one with no
    sales does, it takes that of the whole table, whose rewards follow the last arm's in `payoffs`.
    """

    def __init__(self, table: ArmTable) -> None:
        self.values, ranks = np.unique(table.payoffs, return_inverse=True)
        width, self.n_arms = len(self.values), len(table.names)
        arms, is_paid = np.arange(self.n_arms).repeat(np.diff(table.starts)), table.counts > 0
        own = (arms * width + ranks)[is_paid]
        self.keys = np.append(own, self.n_arms * width + np.arange(width))
        """Each entry's arm and rank as one ascending number."""
        self.starts = self.keys.searchsorted(np.arange(self.n_arms + 2) * width)
        # An end of the scale that nobody chose must still be within reach.
        counts = np.append(table.counts[is_paid], np.bincount(ranks, table.counts).clip(1))
        self.payoffs = self.values[self.keys % width]
        self.edges = np.append(0.0, counts.cumsum())
        self.totals = np.append(0.0, (counts * (self.payoffs - self.values[0])).cumsum())

    def parts(self, means: Floats) -> tuple[Ints, Floats]:
        """Where each arm's lower and upper part begin and end, and the lower one's chance."""
        width, arms = len(self.values), np.arange(self.n_arms)
        ranks = self.values.searchsorted(means, "right").clip(1, width - 1)
        own, whole = (
            np.array(
                [self.starts[of], self.keys.searchsorted(of * width + ranks), self.starts[of + 1]]
            )
            for of in (arms, np.full_like(arms, self.n_arms))
        )
        lower = np.where(own[0] < own[1], own[:2], whole[:2])
        upper = np.where(own[1] < own[2], own[1:], whole[1:])
        low, high = (
            (self.totals[end] - self.totals[first]) / (self.edges[end] - self.edges[first])
            for first, end in (lower, upper)
        )
        above = means - self.values[0]
        chances = np.divide(high - above, high - low, out=np.ones(len(low)), where=high > low)
        return np.column_stack([*lower, *upper]), chances
