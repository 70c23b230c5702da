"""Beliefs about the arms' means, for Thompson sampling."""

import math
from typing import NoReturn

import numpy as np

from agents.checks import check_reward, unit_reward
from agents.choice import best_of, draw_from, exponential_weights
from agents.fast.lazy_beta_draws import LazyBetaDraws
from bandit_gym.protocol import BetaPrior, GridPrior, NormalPrior, compiled


def is_success(unit: float, rng: np.random.Generator) -> bool:
    """A reward in [0, 1] as a coin flip with that mean (Agrawal and Goyal 2012)."""
    return unit == 1 or (unit > 0 and rng.random() < unit)


@compiled
class BetaPosterior:
    """A Beta distribution for each arm's mean, on rewards scaled to [0, 1]."""

    def __init__(
        self, n_arms: int, prior: BetaPrior, limits: tuple[float, float], rng: np.random.Generator
    ) -> None:
        self.rng = rng
        self.low, self.high = float(limits[0]), float(limits[1])
        self.alphas = np.full(n_arms, float(prior.alpha))
        self.betas = np.full(n_arms, float(prior.beta))
        self.lazy_draws = LazyBetaDraws(n_arms)

    def best_of_a_draw(self) -> int:
        return self.lazy_draws.best_of_a_draw(self.alphas, self.betas, self.rng)

    def observe(self, arm: int, reward: float) -> None:
        if is_success(unit_reward(reward, self.low, self.high), self.rng):
            self.alphas[arm] += 1
        else:
            self.betas[arm] += 1
        self.lazy_draws.note_change(arm, self.alphas[arm], self.betas[arm])


@compiled
class NormalPosterior:
    """A normal distribution for each arm's mean. With no prior, an arm is pulled once first."""

    def __init__(
        self, n_arms: int, prior: NormalPrior | None, sigma: float, rng: np.random.Generator
    ) -> None:
        self.rng, self.sigma = rng, sigma
        # The prior counts as this many pulls, which paid its mean.
        worth = (sigma / prior.std) ** 2 if prior else 0.0
        self.pulls = np.full(n_arms, worth)
        self.totals = np.full(n_arms, worth * prior.mean if prior else 0.0)
        self.means = np.full(n_arms, float(prior.mean) if prior else math.inf)
        self.stds = np.full(n_arms, float(prior.std) if prior else 0.0)
        self.draws = np.zeros(n_arms)

    def best_of_a_draw(self) -> int:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.means[arm] + self.stds[arm] * self.rng.standard_normal()
        return best_of(self.draws, self.rng)

    def observe(self, arm: int, reward: float) -> None:
        check_reward(reward)
        self.pulls[arm] += 1
        self.totals[arm] += reward
        self.means[arm] = self.totals[arm] / self.pulls[arm]
        self.stds[arm] = self.sigma / math.sqrt(self.pulls[arm])


@compiled
class GridPosterior:
    """A weight for each value of the parameter that all arms share, kept as its negative log."""

    def __init__(self, prior: GridPrior, rng: np.random.Generator) -> None:
        self.rng = rng
        self.means = np.ascontiguousarray(prior.means, np.float64)
        with np.errstate(divide="ignore"):
            self.surprises = -np.log(np.asarray(prior.weights, np.float64))
            self.surprise_at = -np.log([1 - self.means.T, self.means.T])
        self.weights = np.zeros(len(self.means))

    def best_of_a_draw(self) -> int:
        exponential_weights(self.surprises, 1.0, self.weights)
        return best_of(self.means[draw_from(self.weights, self.rng)], self.rng)

    def observe(self, arm: int, reward: float) -> None:
        added = self.surprise_at[int(is_success(unit_reward(reward, 0.0, 1.0), self.rng)), arm]
        least = math.inf
        for row in range(len(added)):
            least = min(least, self.surprises[row] + added[row])
        if least == math.inf:
            refuse_impossible(arm, reward)
        for row in range(len(added)):
            self.surprises[row] += added[row]


def refuse_impossible(arm: int, reward: float) -> NoReturn:
    raise ValueError(f"under the prior and the rewards so far, arm {arm} cannot pay {reward}")
