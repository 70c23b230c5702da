"""Bernoulli arms whose means change with the round. Regret is to each round's best arm."""

import math
from abc import abstractmethod
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bandit_gym.arguments import array, flag, number, whole
from bandit_gym.errors import InputError
from bandit_gym.protocol import DYNAMIC_REGRET, Floats, Ints, compiled
from bandit_gym.tasks.base import Copies, Outcome, Task
from bandit_gym.tasks.multi_armed import ArmCopies
from bandit_gym.tasks.streams import MAX_HORIZON, Words, permutation, uniform
from bandit_gym.tasks.ties import gap_below

# The two problems of Besson, Kaufmann, Maillard and Seznec 2022.
BESSON_1 = ((0.3, 0.5, 0.9), (0.3, 0.2, 0.9), (0.3, 0.2, 0.1), (0.7, 0.2, 0.1), (0.7, 0.5, 0.1))
BESSON_2 = ((0.4, 0.5, 0.9), (0.5, 0.4, 0.7), (0.6, 0.3, 0.5), (0.7, 0.2, 0.3), (0.8, 0.1, 0.1))


class ChangingArms(Task):
    """A subclass gives the means of each round, and says how long they last."""

    regret_kind = DYNAMIC_REGRET
    has_theorems = False
    default_agents = (
        *("glr-klucb", "d-thompson", "sw-klucb", "sw-ucb", "d-ucb", "exp3s"),
        *("kl-ucb", "thompson", "random"),
    )

    def __init__(self, n_arms: int, horizon: int, shuffle: bool, **known: Any) -> None:
        super().__init__(n_arms, horizon, family="bernoulli", **known)
        self.shuffle = flag("shuffle", shuffle)

    @abstractmethod
    def means_after(self, played: int) -> Floats:
        """The means of the next round, in the order of the arms' names."""

    @abstractmethod
    def change_after(self, played: int) -> int:
        """The last round that has those means."""

    def reset(self, world: int) -> None:
        super().reset(world)
        self.means = np.zeros(self.n_arms)
        if self.shuffle:
            self.order = permutation(world, self.n_arms)
        self.move()

    def move(self) -> None:
        by_name, self.next_change = self.means_after(self.played), self.change_after(self.played)
        self.best_mean, self.best_arm = 0.0, 0
        for arm in range(self.n_arms):
            self.means[arm] = by_name[self.order[arm]]
            self.best_mean = max(self.best_mean, float(self.means[arm]))
        while gap_below(self.best_mean, self.means[self.best_arm]) > 0:
            self.best_arm += 1

    def pull(self, arm: int) -> Outcome:
        if self.played == self.next_change:
            self.move()
        count = int(self.pulls[arm]) + 1
        self.pulls[arm], self.played = count, self.played + 1
        reward = 1.0 if uniform(self.world, arm, count) < self.means[arm] else 0.0
        gap = gap_below(self.best_mean, self.means[arm])
        return reward, gap, self.best_arm, gap == 0.0

    def in_worlds(self, worlds: Words) -> Copies:
        return ChangingCopies(self, worlds)


class ChangingCopies(ArmCopies):
    def __init__(self, task: ChangingArms, worlds: Words) -> None:
        super().__init__(task.n_arms, task.shuffle, worlds)
        self.task, self.played, self.next_change = task, 0, 0

    def pull(self, arms: Ints) -> tuple[Floats, Floats, Ints]:
        if self.played == self.next_change:
            self.set_means(self.task.means_after(self.played))
            self.next_change = self.task.change_after(self.played)
        self.played += 1
        return super().pull(arms)


@compiled
class Piecewise(ChangingArms):
    """Bernoulli arms whose means jump. Regret is dynamic: to the best arm of each round.

    `means` has a row for each segment. `changes` lists the rounds after which a new segment starts;
    by default the segments are equally long. Agents are told how many changes there are.
    """

    def __init__(
        self,
        means: ArrayLike = BESSON_1,
        changes: ArrayLike | None = None,
        horizon: int = 5000,
        shuffle: bool = False,
    ) -> None:
        self.rows = array("means", means, ndim=2, least=0, most=1)
        horizon = whole("horizon", horizon, most=MAX_HORIZON)
        rounds = checked_changes(changes, len(self.rows), horizon)
        self.change_rounds = tuple(sorted({each for each in rounds if 0 < each < horizon}))
        super().__init__(self.rows.shape[1], horizon, shuffle, changes=len(self.change_rounds))
        self.ends = np.array([*rounds, MAX_HORIZON + 1])

    def segment_after(self, played: int) -> int:
        return int(np.searchsorted(self.ends, played + 1))

    def means_after(self, played: int) -> Floats:
        row: Floats = self.rows[self.segment_after(played)]
        return row

    def change_after(self, played: int) -> int:
        return int(self.ends[self.segment_after(played)])


def checked_changes(changes: Any, segments: int, horizon: int) -> list[int]:
    if changes is None:
        return [horizon * each // segments for each in range(1, segments)]
    if np.iterable(changes) and not isinstance(changes, str):
        rounds = [whole("each of changes", each, most=MAX_HORIZON) for each in changes]
        if len(rounds) == segments - 1 and all(a < b for a, b in pairwise(rounds)):
            return rounds
    raise InputError(
        f"means has {segments} rows, so changes must list {segments - 1} rounds in rising order,"
        f" each the last of its segment; got {changes!r}"
    )


@compiled
class Drifting(ChangingArms):
    """Two Bernoulli arms whose means trade places along a sine wave. Regret is dynamic.

    In round t they are 0.5 ± 0.3 * sin(5 * variation * π * t / (3 * horizon)), so each moves by
    about `variation` in all (after Besbes, Gur and Zeevi 2014).
    """

    def __init__(self, variation: float = 3.0, horizon: int = 5000, shuffle: bool = False) -> None:
        super().__init__(2, horizon, shuffle)
        self.speed = 5 * number("variation", variation, least=0) * math.pi / (3 * self.horizon)

    def means_after(self, played: int) -> Floats:
        wave = 0.3 * math.sin(self.speed * (played + 1))
        return np.array((0.5 + wave, 0.5 - wave))

    def change_after(self, played: int) -> int:
        return played + 1
