"""The posterior that suits a table, and the chances that it gives."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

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
from bandit_gym.inference.sequences import Counts
from bandit_gym.protocol import Floats
from bandit_gym.verdicts.comparisons import counts_of
from bandit_gym.verdicts.evidence import Evidence

MANY_ARMS, FEW_SUCCESSES = 5, 10
DRAWS, LEAST_WORLDS, MOST_WORLDS = 4_000_000, 1000, 100_000


class Beliefs(NamedTuple):
    model: str
    outlook: Outlook
    chance_equal: float | None


def beliefs_of(evidence: Evidence) -> Beliefs:
    sample, is_lower = evidence.table.sample, evidence.table.better == "lower"
    totals, sign = sample.totals, -1 if is_lower else 1
    if evidence.fit:
        variance = pooled_variance(totals.pulls, totals.variances) * evidence.dispersion
        worlds = evidence.fit.draw(variance, np.random.default_rng(0), _world_count(totals))
        outlook = sampled_outlook(sign * worlds, np.arange(len(totals.pulls)))
        beliefs = Beliefs("within days", outlook, None)
    elif sample.is_rate:
        wins, losses = (each / evidence.dispersion for each in counts_of(totals))
        beliefs = _of_rates(Counts(wins, losses), _world_count(totals), is_lower)
    else:
        beliefs = _of_amounts(
            totals.pulls, sign * totals.means, totals.variances * evidence.dispersion
        )
    if is_lower or (totals.means < 0).any():
        return beliefs._replace(outlook=beliefs.outlook._replace(value_remaining=None))
    return beliefs


def _of_amounts(pulls: Floats, means: Floats, variances: Floats) -> Beliefs:
    errors = np.sqrt(reward_variances(pulls, variances) / pulls)
    # Means are told apart by floating-point numbers, which resolve no less than this.
    outlook = integrated_outlook(Normals(means, np.maximum(errors, 1e-13 * np.abs(means))))
    return Beliefs("independent", outlook, normal_model(pulls, means, variances).chance_equal)


def _of_rates(counts: Counts, world_count: int, is_lower: bool) -> Beliefs:
    model = rate_model(*counts)
    # There a flat prior, which expects a rate of a half, would favour the arm that was tried least.
    if np.count_nonzero(counts.successes < FEW_SUCCESSES) >= MANY_ARMS:
        kinds = np.unique(np.column_stack(counts), axis=0, return_inverse=True)[1].ravel()
        worlds = _rate_worlds(model, world_count)
        outlook = sampled_outlook(-worlds if is_lower else worlds, kinds)
        return Beliefs("hierarchical", outlook, model.chance_equal)
    good, bad = counts[::-1] if is_lower else counts
    return Beliefs("independent", integrated_outlook(Betas(1 + good, 1 + bad)), model.chance_equal)


def _world_count(totals: Moments) -> int:
    return min(max(DRAWS // len(totals.pulls), LEAST_WORLDS), MOST_WORLDS)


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
