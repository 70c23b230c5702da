"""`best_of` without the scan, for values that change one at a time."""

import math
from functools import lru_cache

import numpy as np

from agents.parts.choice import any_of
from bandit_gym.protocol import Floats, Ints, compiled

NOBODY = -1


@compiled
class Leaderboard:
    """A value for each arm, infinite at first. It chooses exactly as `best_of` does.

    The values are the leaves of a knockout tree, in which node k holds the best of nodes 2k and
    2k + 1 and the number of leaves that tie for it. A change costs O(log n). Most cost O(1): while
    a sole leader stays ahead of the runner-up, the nodes above it are left as they are.
    """

    def __init__(self, n_arms: int) -> None:
        best, ties = empty_tree(n_arms)
        self.best, self.ties = best.copy(), ties.copy()
        self.first_leaf = len(best) // 2
        self.leader = NOBODY
        self.runner_up = math.inf

    def value(self, arm: int) -> float:
        return float(self.best[self.first_leaf + arm])

    def put(self, arm: int, value: float) -> None:
        self.best[self.first_leaf + arm] = value
        if arm == self.leader and value > self.runner_up:
            return
        if self.leader != NOBODY and self.leader != arm:
            self.replay_above(self.leader)
        self.replay_above(arm)
        self.leader = NOBODY

    def replay_above(self, arm: int) -> None:
        node = self.first_leaf + arm
        top, ties = self.best[node], self.ties[node]
        while node > 1:
            rival = self.best[node ^ 1]
            ties = ties * (top >= rival) + self.ties[node ^ 1] * (rival >= top)
            top = max(top, rival)
            node >>= 1
            self.best[node], self.ties[node] = top, ties

    def choose(self, rng: np.random.Generator) -> int:
        if self.leader != NOBODY:
            return self.leader
        top, skip = self.best[1], any_of(self.ties[1], rng)
        node, self.runner_up = 1, -math.inf
        while node < self.first_leaf:
            tied_on_left = self.ties[2 * node] * (self.best[2 * node] == top)
            goes_right = int(skip >= tied_on_left)
            skip -= tied_on_left * goes_right
            node = 2 * node + goes_right
            self.runner_up = max(self.runner_up, self.best[node ^ 1])
        if self.runner_up < top:
            self.leader = node - self.first_leaf
        return node - self.first_leaf


@lru_cache(maxsize=8)
def empty_tree(n_arms: int) -> tuple[Floats, Ints]:
    first_leaf = 1 << int(n_arms - 1).bit_length()
    ties = np.zeros(2 * first_leaf, np.int64)
    ties[first_leaf : first_leaf + n_arms] = 1
    for node in range(first_leaf - 1, 0, -1):
        ties[node] = ties[2 * node] + ties[2 * node + 1]
    return np.where(ties > 0, math.inf, -math.inf), ties
