"""The adaptive adversary of the Hedge cover."""

import numpy as np
from numpy.typing import ArrayLike

from bandit_gym.arguments import array, flag
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.linear import agreed_size
from bandit_gym.tasks.sequence import RewardSequence
from bandit_gym.tasks.streams import CONTEXT, INSTANCE, uniform_range

DEFAULT_ROWS, DEFAULT_ARMS = 50, 20


def checked_rows(rows: ArrayLike) -> Floats:
    return array("rows", rows, ndim=2, least=-1, most=1)


def checked_target(target: ArrayLike) -> Floats:
    point = array("target", target, least=0)
    if abs(point.sum() - 1) > 1e-6:
        raise InputError(f"target must be a point of the simplex, but sums to {point.sum():g}")
    return array("target", point / point.sum())


def worst_row(rows: Floats, error: Floats) -> int:
    """The row along which the error is largest: its number from 1, with the error's sign."""
    along = rows @ error
    row = int(np.abs(along).argmax())
    return row + 1 if along[row] > 0 else -row - 1


def rewards_from(rows: Floats, signed_row: int) -> Floats:
    """The signed row is the loss, so the rewards are its opposite."""
    rewards: Floats = rows[abs(signed_row) - 1] * (-1.0 if signed_row > 0 else 1.0)
    return rewards


@compiled
class Cover(RewardSequence):
    """An adversary who sees your mixture, and punishes its largest error from a hidden target.

    The loss is the row x, or its opposite, with the largest |x·(mixture - target)|. Unless they are
    given, each reset draws 50 rows of 20 random signs, and a uniform target in the simplex.
    """

    def __init__(
        self,
        rows: ArrayLike | None = None,
        target: ArrayLike | None = None,
        horizon: int = 1000,
        mixture: bool = True,
    ) -> None:
        if not flag("mixture", mixture):
            raise InputError("it always takes mixtures; an arm's number counts as one")
        self.given_rows = None if rows is None else checked_rows(rows)
        self.given_target = None if target is None else checked_target(target)
        width = None if self.given_rows is None else self.given_rows.shape[1]
        length = None if self.given_target is None else len(self.given_target)
        n_arms = agreed_size("the number of arms", None, DEFAULT_ARMS, rows=width, target=length)
        super().__init__(n_arms, horizon, mixture, limits=(-1.0, 1.0))

    def reset(self, world: int) -> None:
        super().reset(world)
        draws = uniform_range(world, CONTEXT, 0, DEFAULT_ROWS * self.n_arms)
        signs = np.where(draws < 0.5, -1.0, 1.0).reshape(DEFAULT_ROWS, -1)
        waits = -np.log(uniform_range(world, INSTANCE, 0, self.n_arms))
        self.rows = signs if self.given_rows is None else self.given_rows
        self.target = waits / waits.sum() if self.given_target is None else self.given_target

    def rewards_of_round(self, action: Floats) -> Floats:
        return rewards_from(self.rows, worst_row(self.rows, action - self.target))
