"""The Hedge cover: any point of the simplex, to within epsilon, in a short code."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bandit_gym.agents.adversarial.hedge import Hedge
from bandit_gym.arguments import instance, number, whole
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Problem
from bandit_gym.tasks.cover import checked_rows, checked_target, rewards_from, worst_row
from bandit_gym.theory import cover_rounds

MOST_ROUNDS = 10**7


@dataclass(frozen=True, eq=False)
class CoverPoint:
    point: Floats
    code: tuple[int, ...]
    """The adversary's rows, numbered from 1 and signed, in all rounds but the last."""


def hedge_cover(rows: ArrayLike, target: ArrayLike, epsilon: float) -> CoverPoint:
    """A point within epsilon of the target along every row, and a code that rebuilds it.

    The rows have entries in [-1, 1], and the target is in the simplex of dimension d. Hedge plays
    T = ceil(2 log(d) / epsilon²) rounds against the row along which it errs most, and the point is
    its average play. So k rows have a cover of at most (2k)^(T - 1) points.
    """
    matrix, goal = checked_rows(rows), checked_target(target)
    if len(goal) != matrix.shape[1]:
        raise InputError(f"the target has {len(goal)} entries, but a row has {matrix.shape[1]}")
    rounds = cover_rounds(len(goal), number("epsilon", epsilon, above=1e-100))
    play = AveragePlay(matrix, whole("2 ln(d) / epsilon²", rounds, most=MOST_ROUNDS))
    code = []
    for _ in range(rounds - 1):
        code.append(worst_row(matrix, play.hedge.weights - goal))
        play.suffer(code[-1])
    return CoverPoint(play.total / rounds, tuple(code))


def cover_point(rows: ArrayLike, code: Iterable[int]) -> Floats:
    """The point that `hedge_cover` gave with this code. It needs neither target nor epsilon."""
    matrix, moves = (
        checked_rows(rows),
        list(instance("code", code, Iterable, "a list of row numbers")),
    )
    play = AveragePlay(matrix, len(moves) + 1)
    for move in moves:
        if not isinstance(move, int | np.integer) or not 1 <= abs(move) <= len(matrix):
            raise InputError(f"a code holds row numbers from ±1 to ±{len(matrix)}; got {move!r}")
        play.suffer(int(move))
    point: Floats = play.total / (len(moves) + 1)
    return point


class AveragePlay:
    """Hedge, and the sum of its mixtures."""

    def __init__(self, rows: Floats, rounds: int) -> None:
        problem = Problem(
            n_arms=rows.shape[1], horizon=rounds, feedback="full", reward_range=(-1, 1)
        )
        self.rows, self.hedge = rows, Hedge()
        self.hedge.reset(problem, np.random.default_rng(0))
        self.total = self.hedge.weights.copy()

    def suffer(self, signed_row: int) -> None:
        rewards = rewards_from(self.rows, signed_row)
        self.hedge.update(None, self.hedge.weights, float(rewards @ self.hedge.weights), rewards)
        self.total += self.hedge.weights
