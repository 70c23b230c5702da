"""What agents that plan to the horizon know of Bernoulli arms."""

from typing import NoReturn

import numpy as np

from agents.parts.checks import known_range, unit_reward
from agents.parts.posteriors import is_success
from bandit_gym.errors import CannotPlay
from bandit_gym.protocol import BetaPrior, Problem


class CountKeeper:
    """Each arm's pulls and wins, and the rounds left. A reward inside the range is a coin flip."""

    def begin(self, problem: Problem, rng: np.random.Generator, name: str) -> None:
        self.low, self.high = known_range(problem, name, "thompson")
        if not isinstance(problem.prior, BetaPrior | None):
            raise CannotPlay(f"{name} needs a Beta prior or none; on this task use thompson")
        if problem.horizon is None:
            raise CannotPlay(f"{name} needs the horizon; without one use thompson")
        self.rng, self.prior = rng, problem.prior or BetaPrior()
        self.horizon = self.rounds_left = problem.horizon
        self.pulls = np.zeros(problem.n_arms, np.int64)
        self.wins = np.zeros(problem.n_arms, np.int64)

    def record(self, arm: int, reward: float) -> None:
        if is_success(unit_reward(reward, self.low, self.high), self.rng):
            self.wins[arm] += 1
        self.pulls[arm] += 1
        self.rounds_left -= 1

    def require_a_round(self) -> None:
        if self.rounds_left < 1:
            refuse_overtime(self.horizon)


def refuse_overtime(horizon: int) -> NoReturn:
    raise ValueError(f"all {horizon} pulls of the horizon are spent; call reset for another run")
