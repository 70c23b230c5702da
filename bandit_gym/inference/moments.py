"""Sizes, means and spreads of groups of rewards, which can be pooled without the rewards."""

from typing import NamedTuple

import numpy as np

from bandit_gym.protocol import Floats, Ints


class Moments(NamedTuple):
    """An entry for each group. A group with no pulls has mean 0."""

    pulls: Floats
    means: Floats
    squares: Floats
    """The sum of squared distances from the group's mean."""

    @property
    def variances(self) -> Floats:
        """Sample variances, and NaN for fewer than two pulls."""
        return self.squares / np.where(self.pulls > 1, self.pulls - 1, np.nan)


def pooled(parts: Moments, groups: Ints, shape: tuple[int, ...]) -> Moments:
    """Join the parts. `groups` gives each part's place in a flattened array of this shape."""

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, values, int(np.prod(shape))), np.float64)

    pulls = total(parts.pulls)
    means = total(parts.pulls * parts.means) / np.maximum(pulls, 1)
    squares = total(parts.squares + parts.pulls * (parts.means - means[groups]) ** 2)
    return Moments(pulls.reshape(shape), means.reshape(shape), squares.reshape(shape))


def rate_moments(successes: Floats, pulls: Floats) -> Moments:
    means = successes / np.maximum(pulls, 1)
    return Moments(pulls, means, successes * (1 - means))


def single_pulls(rewards: Floats) -> Moments:
    """Each reward as a group of its own."""
    return Moments(np.broadcast_to(1.0, len(rewards)), rewards, np.broadcast_to(0.0, len(rewards)))
