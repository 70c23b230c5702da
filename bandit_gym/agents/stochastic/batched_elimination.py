import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import known_horizon, noise_scale, optional
from bandit_gym.agents.models.active_arms import ActiveArms
from bandit_gym.arguments import number, one_of, whole
from bandit_gym.protocol import Problem, compiled
from bandit_gym.registry import register


@register("base", needs.SUB_GAUSSIAN, needs.horizon(), style="pink dashdot")
@compiled
class BaSE:
    """Batched successive elimination: it looks at its rewards only at the ends of M batches.

    Batch k ends at T^((2 - 2^(1-k)) / (2 - 2^(1-M))) on the "minimax" grid, at T^(k/M) on the
    "geometric" and at kT/M on the "arithmetic". Active arms share a batch equally, and the rewards
    of the remainder are not used. With r pulls each, drop the arms that are at least
    sigma * sqrt(gamma * log(n * T) / r) below the best. The last batch goes to the best mean.

    The rule is that of Gao, Han, Ren and Zhou (2019). The default gamma is too small for their
    theorem, so no bound is reported. If a batch's rewards are late, it sweeps on until they come.
    """

    def __init__(
        self,
        batches: int = 3,
        grid: str = "minimax",
        gamma: float = 1.0,
        sigma: float | None = None,
    ) -> None:
        self.batches = whole("batches", batches, least=2, most=1000)
        self.grid = one_of("grid", grid, ("minimax", "geometric", "arithmetic"))
        self.gamma = number("gamma", gamma, above=0)
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        horizon, sigma = known_horizon(problem), noise_scale(self.given_sigma, problem)
        self.ends = np.array([self.end_of(k, horizon) for k in range(1, self.batches + 1)])
        self.scale = sigma * math.sqrt(self.gamma * math.log(problem.n_arms * horizon))
        self.active = ActiveArms(problem.n_arms, rng)
        self.batch = self.round = 0
        self.quota = self.r = int(self.ends[0]) // problem.n_arms

    def end_of(self, k: int, horizon: int) -> int:
        if self.grid == "arithmetic" or k == self.batches:
            return k * horizon // self.batches
        minimax = (2 - 2 ** (1 - k)) / (2 - 2 ** (1 - self.batches))
        power = minimax if self.grid == "minimax" else k / self.batches
        return int(horizon**power * (1 + 1e-14))  # so that 1000^(1/3) is not 9

    def act(self, observation: object) -> int:
        self.active.catch_up()
        while self.is_batch_over():
            self.next_batch()
        self.round += 1
        return self.active.next_arm()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.active.record(action, reward, self.active.is_among_first(action, self.quota))

    def is_batch_over(self) -> bool:
        is_due = self.batch + 1 < self.batches and self.round >= self.ends[self.batch]
        return bool(is_due) and self.active.all_have(self.r)

    def next_batch(self) -> None:
        self.batch += 1
        if self.r > 0:
            # Just under the margin, since an arm that is exactly so far behind is dropped.
            self.active.keep_within(self.scale / math.sqrt(self.r) * (1 - 1e-12))
        if self.batch + 1 == self.batches:
            self.active.commit()
        self.active.begin_phase()
        self.quota = max(int(self.ends[self.batch]) - self.round, 0) // self.active.n_active
        self.r += self.quota
