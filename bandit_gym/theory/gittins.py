"""The finite-horizon Gittins index of a Bernoulli arm with a Beta prior.

The index is the most reward per pull, E[reward] / E[pulls], of any rule that pulls the arm at
least once and stops within the rounds left. The best rule goes on while the arm's index is above
the index that it began with. So we try that rule for each of a grid of sure rewards, and keep each
state's best ratio. Being a real rule's ratio, it is never too high, but for rounding.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from bandit_gym.protocol import BetaPrior, Ints

Singles: TypeAlias = NDArray[np.float32]

LONGEST_HORIZON = 500
# Closer together near 0 and 1, as posteriors are narrower there.
SURE_REWARDS = np.sin(np.linspace(0, np.pi / 2, 202)[1:-1]) ** 2
# A rule never leaves an arm whose mean has less than this chance to be under the sure reward.
NEGLIGIBLE = 1e-4


class IndexTable(NamedTuple):
    """An arm's index is `indices[starts[pulls] + wins * (horizon - pulls) + rounds_left - 1]`."""

    indices: Singles
    starts: Ints


class Level(NamedTuple):
    """The states with one number of pulls: a row for each number of wins."""

    means: Singles
    indices: Singles
    """A column for each number of rounds left, from 1."""
    safe_from: list[int]
    """For each sure reward, the first row that is never left for it."""
    ahead_from: list[int]
    """For each sure reward, the first row whose mean is above it."""


@lru_cache(maxsize=10)
def index_table(horizon: int, prior: BetaPrior) -> IndexTable:
    """The index of every state that a run can reach. It is shared, and so read-only."""
    counts = np.arange(horizon)
    starts = np.append(0, np.cumsum((counts + 1) * (horizon - counts)))
    indices = np.empty(starts[-1], np.float32)
    levels = [
        level_of(block.reshape(pulls + 1, -1), prior)
        for pulls, block in enumerate(np.split(indices, starts[1:-1]))
    ]
    for point in range(len(SURE_REWARDS)):
        try_rule(levels, point)
    indices.flags.writeable = starts.flags.writeable = False
    return IndexTable(indices, starts)


def level_of(indices: Singles, prior: BetaPrior) -> Level:
    """A level whose indices start as the posterior means: the ratio of stopping after one pull."""
    wins = np.arange(len(indices))
    alphas, betas = prior.alpha + wins, prior.beta + wins[::-1]
    means = (alphas / (alphas + betas)).astype(np.float32)
    indices[:] = means[:, None]
    ahead_from = np.searchsorted(means, SURE_REWARDS)
    safe_from = np.searchsorted(betaincinv(alphas, betas, NEGLIGIBLE), SURE_REWARDS)
    return Level(means, indices, np.maximum(safe_from, ahead_from).tolist(), ahead_from.tolist())


def try_rule(levels: list[Level], point: int) -> None:
    """Raise indices to the ratios of the best rule against one sure reward, by backward induction.

    Only a band of rows needs work: below it the rule has stopped, and above it it never will.
    """
    horizon, sure = len(levels), float(SURE_REWARDS[point])
    rounds = np.arange(horizon + 1, dtype=np.float32)
    # The rule's expected reward and pulls from the level after this one, by wins and rounds left.
    future = np.zeros((2, horizon + 1, horizon + 1), np.float32)
    low = horizon
    for level in reversed(levels):
        rows, left = level.indices.shape
        low, high = min(low, level.ahead_from[point]), level.safe_from[point]
        means = level.means[low:high, None]
        after_loss, after_win = future[:, low:high, :left], future[:, low + 1 : high + 1, :left]
        outlook = after_win - after_loss
        outlook *= means
        outlook += after_loss
        outlook[0] += means
        outlook[1] += 1
        ratios, indices = outlook[0] / outlook[1], level.indices[low:high]
        np.maximum(indices, ratios, out=indices)
        goes_on = ratios > sure
        np.multiply(outlook, goes_on, out=future[:, low:high, 1 : left + 1])
        if high < rows:
            future[0, high], future[1, high] = level.means[high] * rounds, rounds
        # One pull earlier, a row is worth a try only if a win leads to a row that goes on.
        if low and (low == high or goes_on[0, -1]):
            low -= 1
