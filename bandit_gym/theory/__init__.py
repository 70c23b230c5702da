"""Bounds and exact values, as pure functions."""

from bandit_gym.theory.bounds import (
    action_elimination_bound,
    cover_rounds,
    elimination_bound,
    etc_bound,
    exp3_bound,
    hedge_bound,
    moss_bound,
    phase_length,
    thompson_bayes_bound,
    ucb1_bound,
    ucb_bound,
    ucb_pulls,
)
from bandit_gym.theory.design import Design, g_optimal_design
from bandit_gym.theory.exact import bernoulli_kl, etc_regret

__all__ = [
    "Design",
    "action_elimination_bound",
    "bernoulli_kl",
    "cover_rounds",
    "elimination_bound",
    "etc_bound",
    "etc_regret",
    "exp3_bound",
    "g_optimal_design",
    "hedge_bound",
    "moss_bound",
    "phase_length",
    "thompson_bayes_bound",
    "ucb1_bound",
    "ucb_bound",
    "ucb_pulls",
]
