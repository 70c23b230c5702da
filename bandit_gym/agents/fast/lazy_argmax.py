"""`best_of` without the scan, for indices that all drift a little each round."""

import math
from typing import Any, Protocol

import numpy as np

from bandit_gym.agents.choice import any_of, best_of
from bandit_gym.agents.fast.arm_groups import NOBODY, ArmGroups
from bandit_gym.agents.fast.tournament_tree import TournamentTree
from bandit_gym.protocol import compiled

MOST_UNGROUPED = 100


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

    def choose(self, agent: Any, rng: np.random.Generator) -> int:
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
            return self.any_member(challenger, rng)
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
            winner = self.best_listed(count, rng)
        self.ceilings.enter(self.holder, -math.inf)
        return winner

    def best_listed(self, count: int, rng: np.random.Generator) -> int:
        return int(self.arms[best_of(self.indices[:count], rng)])

    def any_member(self, first: int, rng: np.random.Generator) -> int:
        return first

    def is_in_tree(self, arm: int) -> bool:
        return True

    def note_pull(self, agent: Any, arm: int) -> None:
        if arm != self.holder:
            self.renew(agent, self.holder)
            self.ceilings.enter(arm, -math.inf)
            self.holder = arm

    def renew_all(self, agent: Any) -> None:
        for arm in range(len(self.arms)):
            if self.is_in_tree(arm):
                self.ceilings.seat(arm, padded(agent.ceiling(arm)))
        self.ceilings.seat(self.holder, -math.inf)
        self.ceilings.replay_all()

    def renew(self, agent: Indexed, arm: int) -> None:
        ceiling = padded(agent.ceiling(arm))
        if ceiling != self.ceilings.value(arm):
            self.ceilings.enter(arm, ceiling)


@compiled
class GroupedArgmax(LazyArgmax):
    """The same for many arms, of which hundreds may tie: only a group's first is in the tree."""

    def __init__(self, n_arms: int) -> None:
        super().__init__(n_arms)
        self.groups, self.is_tied = ArmGroups(n_arms), np.zeros(n_arms, bool)

    def any_member(self, first: int, rng: np.random.Generator) -> int:
        return self.groups.member(first, any_of(self.groups.size(first), rng))

    def best_listed(self, count: int, rng: np.random.Generator) -> int:
        top, winner, ties = -math.inf, 0, 0
        for place in range(count):
            if self.indices[place] > top:
                top, winner, ties = self.indices[place], int(self.arms[place]), 0
            ties += self.indices[place] == top
        if ties == 1:
            return self.any_member(winner, rng)
        # Several groups tie, and their members must be counted in the order of the arms.
        ties = 0
        for place in range(count):
            arm = int(self.arms[place]) if self.indices[place] == top else NOBODY
            while arm != NOBODY:
                self.is_tied[arm], arm, ties = True, int(self.groups.following[arm]), ties + 1
        skip = any_of(ties, rng)
        for arm in range(len(self.is_tied)):
            if self.is_tied[arm]:
                winner = arm if skip == 0 else winner
                self.is_tied[arm], skip = False, skip - 1
        return winner

    def note_pull(self, agent: Any, arm: int) -> None:
        if arm == self.holder:
            return
        heir = self.groups.leave(arm)
        if heir != NOBODY:
            self.ceilings.enter(heir, self.ceilings.value(arm))
        self.ceilings.enter(arm, -math.inf)
        released, self.holder = self.holder, arm
        first = self.groups.join(agent, released, arm)
        if first == NOBODY or released < first:
            self.renew(agent, released)
        if released < first:
            self.ceilings.enter(first, -math.inf)

    def is_in_tree(self, arm: int) -> bool:
        return bool(self.groups.previous[arm] == NOBODY)


def argmax_for(n_arms: int) -> LazyArgmax:
    return (GroupedArgmax if n_arms > MOST_UNGROUPED else LazyArgmax)(n_arms)
