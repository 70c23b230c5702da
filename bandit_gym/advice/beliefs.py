"""The posterior that suits a table, and the chances that it gives."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from bandit_gym.advice.comparisons import counts_of
from bandit_gym.data.forms.arm_table import ArmTable
from bandit_gym.inference.best_arm import Outlook, integrated_outlook, sampled_outlook
from bandit_gym.inference.hierarchical import (
    RateModel,
    normal_model,
    pooled_variance,
    rate_model,
    reward_variances,
)
from bandit_gym.inference.moments import Moments
from bandit_gym.inference.posteriors import Betas, Normals
from bandit_gym.inference.within_days import fit_days
from bandit_gym.protocol import Floats

MANY_ARMS, FEW_SUCCESSES = 5, 10
DRAWS, LEAST_WORLDS, MOST_WORLDS = 4_000_000, 1000, 100_000
DRIFT = 0.5
"""How far the days must move an arm's mean to matter, in its standard errors."""
MOST_ARMS_BY_DAY = 2000


class Beliefs(NamedTuple):
    model: str
    means: Floats
    """The means by which an arm leads."""
    outlook: Outlook
    chance_equal: float | None
    warnings: tuple[str, ...] = ()


def beliefs_of(table: ArmTable) -> Beliefs:
    beliefs = _from_totals(table)
    if table.days is not None and (table.variances > 0).any():
        beliefs = _allowing_for_days(table, table.days, beliefs)
    if (table.means < 0).any():
        return beliefs._replace(outlook=beliefs.outlook._replace(value_remaining=None))
    return beliefs


def _from_totals(table: ArmTable) -> Beliefs:
    if not table.is_rate:
        errors = np.sqrt(reward_variances(table.pulls, table.variances) / table.pulls)
        # Means are told apart by floating-point numbers, which resolve no less than this.
        errors = np.maximum(errors, 1e-13 * np.abs(table.means))
        equal = normal_model(table.pulls, table.means, table.variances).chance_equal
        outlook = integrated_outlook(Normals(table.means, errors))
        return Beliefs("independent", table.means, outlook, equal)
    counts = counts_of(table)
    model = rate_model(*counts)
    # There a flat prior, which expects a rate of a half, would favour the arm that was tried least.
    if np.count_nonzero(counts.successes < FEW_SUCCESSES) >= MANY_ARMS:
        kinds = np.unique(np.column_stack(counts), axis=0, return_inverse=True)[1].ravel()
        outlook = sampled_outlook(_rate_worlds(model, _world_count(table)), kinds)
        return Beliefs("hierarchical", table.means, outlook, model.chance_equal)
    outlook = integrated_outlook(Betas(1 + counts.successes, 1 + counts.failures))
    return Beliefs("independent", table.means, outlook, model.chance_equal)


def _allowing_for_days(table: ArmTable, days: Moments, totals: Beliefs) -> Beliefs:
    """If all means move while the split moves, the totals compare different days."""
    fit = fit_days(days) if len(table.names) <= MOST_ARMS_BY_DAY else None
    if fit is None:
        warning = (
            "The arms are too many, or share too few days, to allow for drift in the chances, "
            "losses and shares. Those come from the totals, which may compare different days."
        )
        return totals._replace(warnings=(warning,))
    variance = pooled_variance(table.pulls, table.variances)
    observed = (days.pulls * days.means).sum(axis=0) / table.pulls
    if (np.abs(fit.means - observed) <= DRIFT * np.sqrt(variance / table.pulls)).all():
        return totals
    warning = (
        "The split changed from day to day, so the arms' own means and ranges mix different days. "
        "Go by the differences, chances and shares, which compare the arms within days."
    )
    worlds = fit.draw(variance, np.random.default_rng(0), _world_count(table))
    outlook = sampled_outlook(worlds, np.arange(len(table.names)))
    return Beliefs("within days", fit.means, outlook, None, (warning,))


def _world_count(table: ArmTable) -> int:
    return min(max(DRAWS // len(table.names), LEAST_WORLDS), MOST_WORLDS)


def _rate_worlds(model: RateModel, count: int) -> Floats:
    """As `model.draw`, which inverts each distribution function and is too slow for millions.

    The seed is fixed, so that one table always gets the same advice.
    """
    rng, joint = np.random.default_rng(0), model.weights[:, None] * model.centre_weights
    places = rng.choice(joint.size, count, p=joint.ravel() / joint.sum())
    kappas, logits = (
        model.kappas[places // joint.shape[1], None],
        model.logits.ravel()[places, None],
    )
    worlds: Floats = expit(logits).repeat(len(model.successes), axis=1)
    differ = np.isfinite(kappas[:, 0])
    wins, losses = (kappas[differ] * expit(sign * logits[differ]) for sign in (1, -1))
    worlds[differ] = rng.beta(wins + model.successes, losses + model.failures)
    return worlds
