import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon
from bandit_gym.agents.fast.lazy_argmax import LazyArgmax
from bandit_gym.agents.models.families import family_for
from bandit_gym.agents.models.linked_lists import LinkedLists
from bandit_gym.agents.models.pulls import NONE
from bandit_gym.agents.stochastic.index import Argmax, RisingIndexAgent
from bandit_gym.arguments import flag, number
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register

SPLIT_EVERY, TEST_EVERY = 5, 10


@register("glr-klucb", needs.REWARD_MODEL, needs.horizon("sw-klucb(window=…)"), style="red")
@compiled
class GLRKLUCB(RisingIndexAgent):
    """kl-ucb that restarts when it detects a change, and need not know how many there are.

    At every 10th reward of an arm, with k rewards of mean m since its restart, it looks for an
    s = 5, 10, … with s * kl(the first s, m) + (k - s) * kl(the rest, m) > log(k^1.5 * sqrt(T)).
    Then it restarts all arms, or with `local` that one. To see changes in idle arms, in episode e
    it pulls each arm once every n / alpha rounds, with alpha = explore * sqrt(e * n * log(T) / T).

    Besson, Kaufmann, Maillard and Seznec (2022) bound its dynamic regret at explore = 1, which
    costs about three times as much on their own tasks. A run's time grows with the square of the
    longest stretch without a change.
    """

    def __init__(
        self, local: bool = False, explore: float = 0.1, sigma: float | None = None
    ) -> None:
        super().__init__(sigma)
        self.local, self.explore = flag("local", local), number("explore", explore, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        super().reset(problem, rng)
        self.family, self.horizon = family_for(problem, self.given_sigma), known_horizon(problem)
        self.sums = LinkedLists(problem.n_arms, 1, room=min(self.horizon // SPLIT_EVERY + 1, 4096))
        """Each arm's total at every 5th reward since its restart."""
        self.order, self.restarted_at = rng.permutation(problem.n_arms), np.zeros(problem.n_arms)
        self.episode = self.period = 0
        self.begin_episode()
        self.floor_level = self.ceiling_level = 1.0

    def shortcut(self) -> Argmax:
        return LazyArgmax(self.n_arms)  # a restart would leave groups of arms behind

    def begin_episode(self) -> None:
        self.episode += 1
        rate = self.episode * self.n_arms * math.log(self.horizon) / self.horizon
        alpha = min(max(self.explore * math.sqrt(rate), 1e-12), 1.0)
        self.period = int(self.n_arms / alpha)

    def level(self, t: float) -> float:
        """The round itself, since each arm's clock starts at its own restart."""
        return float(t)

    def index_at(self, arm: int, level: float) -> float:
        if self.pulls[arm] == 0:
            return self.sweep_index(arm)
        return self.family.upper_bound(self.mean(arm), self.budget(arm, level))

    def floor(self, arm: int) -> float:
        if self.pulls[arm] == 0:
            return self.sweep_index(arm)
        return self.family.lower_estimate(self.mean(arm), self.budget(arm, self.floor_level))

    def budget(self, arm: int, t: float) -> float:
        return math.log(t - self.restarted_at[arm]) / self.started(arm)

    def choose(self) -> int:
        turn = (self.t - 1) % self.period
        return int(self.order[turn]) if turn < self.n_arms else super().choose()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.renew(action, self.record(action, self.family.statistic(reward)))
        count = int(self.pulls[action])
        if count % TEST_EVERY == 0 and self.has_changed(action):
            self.restart(action)
        elif count % SPLIT_EVERY == 0:
            self.sums.append(action, self.totals[action])

    def restart(self, changed: int) -> None:
        self.begin_episode()
        for arm in range(self.n_arms):
            if arm == changed or not self.local:
                self.pulls[arm] = self.totals[arm] = 0
                self.restarted_at[arm], self.sums.newest[arm] = self.t - 1, NONE
        self.raise_ceilings()

    def has_changed(self, arm: int) -> bool:
        family, k, total, mean = self.family, self.pulls[arm], self.totals[arm], self.mean(arm)
        threshold = 1.5 * math.log(k) + 0.5 * math.log(self.horizon)
        node, s = self.sums.newest[arm], k - SPLIT_EVERY
        while node != NONE:
            first = self.sums.values[node, 0]
            early, late = first / s, (total - first) / (k - s)
            # The bound, which takes no logarithm, rules out nearly every split.
            most = s * family.kl_at_most(early, mean) + (k - s) * family.kl_at_most(late, mean)
            if most > threshold and (
                s * family.kl(early, mean) + (k - s) * family.kl(late, mean) > threshold
            ):
                return True
            node, s = self.sums.older[node], s - SPLIT_EVERY
        return False
