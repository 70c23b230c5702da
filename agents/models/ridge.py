"""Ridge regression that learns one example at a time.

With V = ridge·I + Σ x xᵀ, a model keeps theta = V⁻¹ Σ x·reward and a square root of V⁻¹, by
Potter's update in O(d²). Updates of V⁻¹ itself lose half their digits on collinear features.
"""

import math
from typing import NoReturn

import numpy as np

from agents import needs
from agents.checks import check_reward
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import Need

MOST_ENTRIES = 10**8


def learn(theta: Floats, root: Floats, x: Floats, reward: float) -> float:
    """Add an example to a model, where root @ root.T is V⁻¹. Returns the growth of log det V."""
    check_reward(reward)
    whitened = x @ root
    surprise = float(whitened @ whitened)
    if not math.isfinite(surprise):
        refuse_features(x)
    gain = root @ whitened / (1 + surprise)
    theta += gain * (reward - x @ theta)
    root -= np.outer(gain / (1 + 1 / math.sqrt(1 + surprise)), whitened)
    return math.log1p(surprise)


def refuse_features(x: Floats) -> NoReturn:
    raise ValueError(f"the features must be finite; got {x}")


@compiled
class SharedModel:
    """One model, for tasks in which each arm has features."""

    def __init__(self, n_arms: int, n_features: int, ridge: float) -> None:
        self.theta = np.zeros(n_features)
        self.root = np.eye(n_features) / math.sqrt(ridge)
        self.ones = np.ones(n_features)
        self.information = 0.0
        """log(det V / ridge^d)"""

    def means(self, arms: Floats) -> Floats:
        return arms @ self.theta

    def widths(self, arms: Floats) -> Floats:
        """Each arm's ‖x‖ under V⁻¹."""
        whitened = arms @ self.root
        return np.sqrt((whitened * whitened) @ self.ones)

    def draws(self, arms: Floats, scale: float, rng: np.random.Generator) -> Floats:
        """The arms' means under one draw of theta from N(theta, scale² V⁻¹)."""
        return arms @ (self.theta + scale * (self.root @ rng.standard_normal(len(self.theta))))

    def observe(self, arms: Floats, arm: int, reward: float) -> None:
        self.information += learn(self.theta, self.root, arms[arm], reward)


@compiled
class ModelPerArm:
    """A model for each arm, for tasks that show one row of features."""

    def __init__(self, n_arms: int, n_features: int, ridge: float) -> None:
        self.thetas = np.zeros((n_arms, n_features))
        self.roots = np.tile(np.eye(n_features) / math.sqrt(ridge), (n_arms, 1, 1))
        self.information = 0.0
        """log(det V / ridge^d) of the block-diagonal V that the models amount to."""

    def means(self, row: Floats) -> Floats:
        return self.thetas @ row

    def widths(self, row: Floats) -> Floats:
        widths = np.zeros(len(self.roots))
        for arm in range(len(widths)):
            whitened = row @ self.roots[arm]
            widths[arm] = math.sqrt(whitened @ whitened)
        return widths

    def draws(self, row: Floats, scale: float, rng: np.random.Generator) -> Floats:
        # The models are independent, and of each only the one number x·theta matters.
        return self.means(row) + scale * self.widths(row) * rng.standard_normal(len(self.roots))

    def observe(self, row: Floats, arm: int, reward: float) -> None:
        self.information += learn(self.thetas[arm], self.roots[arm], row, reward)


def model_needs(instead: str) -> tuple[Need, Need]:
    return needs.features(instead), Need(
        f"a model of at most {MOST_ENTRIES:,} numbers",
        lambda agent, problem: entries(problem) <= MOST_ENTRIES,
        lambda problem: (
            f"it would keep {entries(problem):,} numbers; drop features, or use {instead}"
        ),
    )


def entries(problem: Problem) -> int:
    return problem.n_features**2 * (problem.n_arms if problem.context == "row" else 1)


def model_for(problem: Problem, ridge: float) -> SharedModel | ModelPerArm:
    model = ModelPerArm if problem.context == "row" else SharedModel
    return model(problem.n_arms, problem.n_features, ridge)
