"""`best_of` without the scan, for values that change one at a time."""

import math
from typing import Any

import numpy as np

from bandit_gym.agents.fast.tournament_tree import TournamentTree
from bandit_gym.protocol import compiled

NOBODY = -1


@compiled
class CachedArgmax(TournamentTree):
    """A value for each arm, infinite at first. It chooses exactly as `best_of` does.

    Most changes cost O(1): while a sole leader stays ahead of the runner-up, the matches above it
    are not replayed.
    """

    def __init__(self, n_arms: int) -> None:
        super().__init__(n_arms)
        self.leader = NOBODY
        self.runner_up = math.inf

    def note_pull(self, agent: Any, arm: int) -> None:
        self.put(arm, agent.index(arm))

    def renew_all(self, agent: Any) -> None:
        for arm in range(agent.n_arms):
            self.note_pull(agent, arm)

    def put(self, arm: int, value: float) -> None:
        if arm == self.leader and value > self.runner_up:
            self.seat(arm, value)
            return
        if self.leader != NOBODY and self.leader != arm:
            self.enter(self.leader, self.value(self.leader))
        self.enter(arm, value)
        self.leader = NOBODY

    def choose(self, agent: Any, rng: np.random.Generator) -> int:
        if self.leader != NOBODY:
            return self.leader
        arm = self.any_winner(rng)
        self.runner_up = self.best_besides(arm)
        if self.runner_up < self.top():
            self.leader = arm
        return arm
