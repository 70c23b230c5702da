"""`best_of` without the scan, for indices that all drift a little each round."""

import math
from typing import Protocol

import numpy as np

from agents.choice import best_of
from agents.fast.tournament_tree import TournamentTree
from bandit_gym.protocol import compiled


def padded(ceiling: float) -> float:
    """Raised by more than rounding can move an index."""
    return ceiling + 1e-9 * abs(ceiling)


class Indexed(Protocol):
    def index(self, arm: int) -> float: ...

    def floor(self, arm: int) -> float:
        """At most the index, and cheaper to compute."""

    def ceiling(self, arm: int) -> float:
        """What the index cannot pass until the arm is pulled, or the ceilings are renewed."""


@compiled
class LazyArgmax:
    """Computes only the indices whose ceiling could win, and chooses exactly as `best_of` does.

    The holder, the arm pulled last, stays out of the tree: most rounds, it beats every ceiling.
    """

    def __init__(self, n_arms: int) -> None:
        self.ceilings = TournamentTree(n_arms)
        self.arms, self.indices = np.zeros(n_arms, np.int64), np.zeros(n_arms)
        self.holder = 0
        self.ceilings.enter(self.holder, -math.inf)

    def choose(self, agent: Indexed, rng: np.random.Generator) -> int:
        if agent.floor(self.holder) > self.ceilings.top():
            return self.holder
        held = agent.index(self.holder)
        if held > self.ceilings.top():
            return self.holder
        challenger = self.ceilings.first_winner()
        challenge = agent.index(challenger)
        bar = max(held, challenge)
        if held == challenge or bar <= self.ceilings.best_besides(challenger):
            return self.open_contest(agent, bar, rng)
        if challenge > held:
            return challenger
        self.renew(agent, challenger)
        return self.holder

    def open_contest(self, agent: Indexed, bar: float, rng: np.random.Generator) -> int:
        self.renew(agent, self.holder)
        if bar == math.inf:
            winner = self.ceilings.any_winner(rng)
        else:
            count = self.ceilings.list_reaching(bar, self.arms)
            for place in range(count):
                self.indices[place] = agent.index(self.arms[place])
                self.renew(agent, self.arms[place])
            winner = int(self.arms[best_of(self.indices[:count], rng)])
        self.ceilings.enter(self.holder, -math.inf)
        return winner

    def note_pull(self, agent: Indexed, arm: int) -> None:
        if arm != self.holder:
            self.renew(agent, self.holder)
            self.ceilings.enter(arm, -math.inf)
            self.holder = arm

    def renew_all(self, agent: Indexed) -> None:
        for arm in range(len(self.arms)):
            self.ceilings.seat(arm, padded(agent.ceiling(arm)))
        self.ceilings.seat(self.holder, -math.inf)
        self.ceilings.replay_all()

    def renew(self, agent: Indexed, arm: int) -> None:
        ceiling = padded(agent.ceiling(arm))
        if ceiling != self.ceilings.value(arm):
            self.ceilings.enter(arm, ceiling)
