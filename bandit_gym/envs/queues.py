"""When a late reward arrives, and the one queue in which races and the wrapper keep it."""

import math

import numpy as np

from bandit_gym.protocol import Problem, compiled
from bandit_gym.tasks.streams import DELAYS, uniform

END = -1
"""No slot. After the test `slot > END`, compiled code need not allow for a negative index."""


def arrival_round(round: int, update_every: int, delay: float, is_random: bool, world: int) -> int:
    """The round at whose end the reward of this round arrives."""
    wait = delay
    if is_random and delay > 0:
        wait = -math.log(uniform(world, DELAYS, round)) / math.log1p(1 / delay)
    if update_every == 1:
        return round + int(wait)
    return (round + int(wait) + update_every - 1) // update_every * update_every


@compiled
class DelayQueue:
    """Gives each pending pull a slot, and gives the slots back by arrival and then by round.

    A ring has a linked list of slots for each coming round, so no step depends on how many wait.
    """

    def __init__(self, problem: Problem, world: int) -> None:
        self.size, self.world, self.horizon = most_pending(problem), world, problem.horizon or 0
        self.update_every, self.delay = problem.update_every, float(problem.delay)
        self.is_random, self.last_arrival, self.batch_end = problem.random_delay, 0, 0
        # A uniform draw has 53 bits, so no geometric wait is past 37 times its mean and one.
        longest = (37 * (self.delay + 1) if self.is_random else self.delay) + self.update_every
        self.ring_mask = (1 << int(min(longest, self.horizon)).bit_length()) - 1
        self.firsts, self.lasts = np.full((2, self.ring_mask + 1), END)
        self.free, self.following = 0, np.arange(1, self.size + 1)

    def arrival(self, round: int) -> int:
        return arrival_round(round, self.update_every, self.delay, self.is_random, self.world)

    def slot_for(self, round: int) -> int:
        """Where this round's pull is to wait. It is never due if it arrives after the horizon."""
        # A batch with a fixed delay arrives together, so it needs only one division.
        if round > self.batch_end:
            self.last_arrival = self.arrival(round)
            self.batch_end = round if self.is_random else self.last_arrival - int(self.delay)
        slot, arrival = self.free, self.last_arrival
        if not 0 <= slot < self.size:
            raise OverflowError("more pulls are pending than chance can explain")
        self.free, self.following[slot] = int(self.following[slot]), END
        if arrival <= self.horizon:
            due = arrival & self.ring_mask
            if self.firsts[due] == END:
                self.firsts[due] = slot
            else:
                self.following[self.lasts[due]] = slot
            self.lasts[due] = slot
        return slot

    def take_due(self, round: int) -> int:
        """The slot of the next pull that arrives at this round's end, or `END`."""
        due = round & self.ring_mask
        slot = int(self.firsts[due])
        if slot > END:
            self.firsts[due], self.following[slot] = self.following[slot], self.free
            self.free = slot
        return slot


def most_pending(problem: Problem) -> int:
    """Random delays pass it with a chance below e⁻⁴⁰ a round, by Bernstein's inequality."""
    spread = 12 * problem.delay**0.5 + 64 if problem.random_delay else 0
    return int(min(problem.update_every + problem.delay + spread, problem.horizon or np.inf))
