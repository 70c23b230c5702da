"""The generalised likelihood ratio test of whether the leading arm is the best."""

import math
from typing import NoReturn

import numpy as np

from bandit_gym.protocol import Ints, Problem, compiled
from bandit_gym.theory.exact import bernoulli_kl
from bandit_gym.theory.identification import mixture_constant

STALE = -1
EDGE = 1e-15


@compiled
class GLRTest:
    """Z_j = the least of N_b kl(m_b, x) + N_j kl(m_j, x + epsilon), where b has the best mean.

    kl is a coin's on bounded rewards, scaled to [0, 1], and otherwise a Gaussian's. Once every Z_j
    is above the threshold, b is wrong with chance at most delta, however the arms were chosen
    (Garivier and Kaufmann 2016; for Gaussians, Kaufmann and Koolen 2021). The heuristic threshold
    has no such proof. Ties go to the arm that is first in `order`.
    """

    def __init__(self, problem: Problem, order: Ints) -> None:
        n_arms, self.order, self.ranks = problem.n_arms, order, np.argsort(order)
        self.are_coins = problem.reward_range is not None
        self.low, self.high = problem.reward_range or (0.0, 1.0)
        self.epsilon = problem.epsilon / (self.high - self.low)
        self.variance = max(problem.sigma**2, 1e-200)
        self.is_proven = problem.threshold == "proven"
        self.level = -math.log(problem.delta or 1)
        if self.is_proven:
            self.level += math.log(max(n_arms - 1, 1))
        if self.is_proven and not self.are_coins:
            self.level = 2 * mixture_constant(self.level / 2)
        self.counts, self.totals, self.log_likelihoods = np.zeros((3, n_arms))
        self.means = np.full(n_arms, -math.inf)
        self.statistics, self.leaders_parts = np.zeros((2, n_arms))
        self.versions = np.full(n_arms, STALE)
        """The `version` of the leader at which each statistic was worked out."""
        self.leader = self.doubter = int(order[0])
        self.untried, self.t, self.version, self.old_threshold = n_arms, 0, 0, 0.0

    def record(self, arm: int, reward: float) -> None:
        value = (reward - self.low) / (self.high - self.low)
        if not (-1e-6 <= value <= 1 + 1e-6 if self.are_coins else math.isfinite(value)):
            refuse_reward(reward, self.are_coins, self.low, self.high)
        self.t += 1
        self.untried -= int(self.counts[arm] == 0)
        self.counts[arm] += 1
        self.totals[arm] += min(max(value, 0.0), 1.0) if self.are_coins else value
        before, self.means[arm] = self.means[arm], self.totals[arm] / self.counts[arm]
        self.versions[arm], self.log_likelihoods[arm] = STALE, math.nan
        if arm == self.leader or self.is_ahead(arm):
            self.leader, self.version = arm, self.version + 1
            if self.means[arm] < before:
                self.find_leader()

    def is_ahead(self, arm: int) -> bool:
        own, leaders = self.means[arm], self.means[self.leader]
        return bool(own > leaders or (own == leaders and self.ranks[arm] < self.ranks[self.leader]))

    def find_leader(self) -> None:
        for arm in self.order:
            if self.is_ahead(arm):
                self.leader = int(arm)

    def is_sure(self) -> bool:
        """Most rounds cost one statistic: that of the arm which stood in the way last time."""
        if self.untried > 0:
            return False
        if self.doubter != self.leader and self.is_in_doubt(self.doubter):
            return False
        for arm in self.order:
            if arm != self.leader and self.is_in_doubt(arm):
                self.doubter = int(arm)
                return False
        return True

    def is_in_doubt(self, arm: int) -> bool:
        statistic = self.statistic(arm)
        if statistic <= self.old_threshold:
            return True
        threshold = self.threshold(self.counts[self.leader], self.counts[arm])
        if self.are_coins or not self.is_proven:
            self.old_threshold = threshold  # these only grow, and are the same for all arms
        return statistic <= threshold

    def threshold(self, leaders_pulls: float, others_pulls: float) -> float:
        if not self.is_proven:
            return self.level + math.log(1 + math.log(self.t))
        if self.are_coins:
            return self.level + math.log(2 * self.t)
        return self.level + 2 * math.log(
            (4 + math.log(leaders_pulls)) * (4 + math.log(others_pulls))
        )

    def challenger(self) -> int:
        """The arm with the least statistic. With one arm, that arm."""
        challenger, least = self.leader, math.inf
        for arm in self.order:
            if arm != self.leader:
                statistic = self.statistic(arm)
                if statistic < least or challenger == self.leader:
                    challenger, least = int(arm), statistic
        return challenger

    def leaders_share(self, arm: int) -> float:
        """The share of the arm's statistic that is the leader's term."""
        statistic = self.statistic(arm)
        return float(self.leaders_parts[arm] / statistic) if 0 < statistic < math.inf else 0.5

    def statistic(self, arm: int) -> float:
        if self.versions[arm] != self.version:
            leaders, own = self.terms(self.leader, arm)
            self.leaders_parts[arm], self.statistics[arm] = leaders, leaders + own
            self.versions[arm] = self.version
        return float(self.statistics[arm])

    def terms(self, b: int, j: int) -> tuple[float, float]:
        n_b, n_j, m_b, m_j = self.counts[b], self.counts[j], self.means[b], self.means[j]
        lead = m_b - m_j + self.epsilon
        if lead <= 0:
            return 0.0, 0.0
        if not self.are_coins:
            scale = (lead / (n_b + n_j)) ** 2 * n_b * n_j / (2 * self.variance)
            return scale * n_j, scale * n_b
        if self.epsilon >= 1:
            return math.inf, 0.0
        if self.epsilon > 0:
            x = nearest_null(m_b, n_b, m_j, n_j, self.epsilon)
            return n_b * bernoulli_kl(m_b, x), n_j * bernoulli_kl(m_j, min(x + self.epsilon, 1.0))
        x = min(max((self.totals[b] + self.totals[j]) / (n_b + n_j), EDGE), 1 - EDGE)
        heads, tails = math.log(x), math.log(1 - x)
        return self.loss_of_fit(b, heads, tails), self.loss_of_fit(j, heads, tails)

    def loss_of_fit(self, arm: int, log_heads: float, log_tails: float) -> float:
        """N kl(mean, x), from logarithms that are shared or kept."""
        wins, losses = self.totals[arm], self.counts[arm] - self.totals[arm]
        if math.isnan(self.log_likelihoods[arm]):
            mean = min(max(self.means[arm], EDGE), 1 - EDGE)
            self.log_likelihoods[arm] = wins * math.log(mean) + losses * math.log(1 - mean)
        return float(max(self.log_likelihoods[arm] - wins * log_heads - losses * log_tails, 0.0))


def nearest_null(m_b: float, n_b: float, m_j: float, n_j: float, epsilon: float) -> float:
    """The x of the least n_b kl(m_b, x) + n_j kl(m_j, x + epsilon), by Newton within a bracket."""
    low, high = max(m_j - epsilon, 0.0), min(m_b, 1 - epsilon)
    x = (n_b * high + n_j * low) / (n_b + n_j)
    for _ in range(60):
        y = x + epsilon
        if not (low < x < high and y < 1):
            break
        slope = n_b * (x - m_b) / (x * (1 - x)) + n_j * (y - m_j) / (y * (1 - y))
        bend = n_b * (m_b / x**2 + (1 - m_b) / (1 - x) ** 2)
        bend += n_j * (m_j / y**2 + (1 - m_j) / (1 - y) ** 2)
        if slope * slope < 1e-12 * bend:  # twice what is left to gain
            break
        low, high = (low, x) if slope > 0 else (x, high)
        x = x - slope / bend if low < x - slope / bend < high else (low + high) / 2
    return x


def refuse_reward(reward: float, is_bounded: bool, low: float, high: float) -> NoReturn:
    wanted = f"from {low:g} to {high:g}" if is_bounded else "finite"
    raise ValueError(f"the reward must be {wanted}; got {reward}")
