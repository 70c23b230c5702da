"""Hierarchical models, in which a table itself says how far its arms differ.

The arms share a centre c that is worth κ pulls, and κ = ∞ makes them equal (Gelman et al.,
Bayesian Data Analysis, chapter 5). Both models average over κ: its best value alone gives
intervals that are far too short.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, expit, gammaln, log_expit, logsumexp, ndtri, softmax

from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Ints

PRIOR_EQUAL = 0.1
"""The chance that the arms are equal, before the table is seen."""
SPREAD_SCALE = 5
"""The scale of the half-Cauchy prior on the arms' spread, in standard errors of an arm."""

WIDEST_LOGIT, NEGLIGIBLE = 90.0, 25.0
COARSE_POINTS, FINE_POINTS, MOST_NARROWINGS = 16, 96, 40
STIRLING_FROM, COUNTS_AT_ONCE = 1e3, 32

Tally: TypeAlias = tuple[Floats, Ints]
"""The different values of a count, and the number of arms with each."""


class HierarchicalModel(ABC):
    """The posterior of the arms' means. A world is one draw of them all."""

    shrunk_means: Floats
    """Each arm's posterior mean."""

    def __init__(self, log_likelihoods: Floats) -> None:
        self.weights: Floats = softmax(np.log(concentration_prior()) + log_likelihoods)
        """The posterior of κ, over `concentrations`."""

    @property
    def chance_equal(self) -> float:
        return float(self.weights[-1])

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """A row of means for each of `count` worlds."""
        steps = rng.integers(2**52, size=(count, len(self.shrunk_means) + 2))
        return self.worlds((steps + 0.5) * 2.0**-52)

    def worlds(self, draws: Floats) -> Floats:
        """A world from each row of draws in (0, 1): one for κ, one for c, and one for each arm."""
        edges = self.weights.cumsum()
        return self.means_given(
            edges.searchsorted(draws[:, 0] * edges[-1]), draws[:, 1], draws[:, 2:]
        )

    @abstractmethod
    def means_given(self, places: Any, centre_draws: Floats, arm_draws: Floats) -> Floats:
        """The worlds whose κ are at these places of `concentrations`."""


def concentrations(mean_pulls: float) -> Floats:
    """The values that κ may take. The last is infinite."""
    return np.append(mean_pulls * 10 ** (np.arange(-60, 21) / 10), np.inf)


def concentration_prior() -> Floats:
    spread = concentrations(1)[:-1] ** -0.5 / SPREAD_SCALE
    density = spread / (1 + spread**2)
    return np.append((1 - PRIOR_EQUAL) * density / density.sum(), PRIOR_EQUAL)


class RateModel(HierarchicalModel):
    """c ~ Beta(½, ½), and each rate ~ Beta(κc, κ(1 - c))."""

    def __init__(self, successes: Floats, failures: Floats) -> None:
        self.successes, self.failures = successes, failures
        pulls = successes + failures
        self.kappas = concentrations(float(pulls.mean()) or 1.0)
        tallies = [np.unique(each, return_counts=True) for each in (successes, failures, pulls)]
        density = log_density(self.kappas, *tallies)
        self.logits = narrowed_grids(density, len(self.kappas))
        logs = density(self.logits)
        self.steps = self.logits[:, 1] - self.logits[:, 0]
        super().__init__(logsumexp(logs, axis=1) + np.log(self.steps))
        self.centre_weights = softmax(logs, axis=1)
        centres = (self.centre_weights * expit(self.logits)).sum(axis=1)
        self.shrunk_means = np.zeros(len(pulls))
        for weight, kappa, centre in zip(self.weights, self.kappas, centres, strict=True):
            self.shrunk_means += weight * (centre + (successes - pulls * centre) / (kappa + pulls))

    def means_given(self, places: Any, centre_draws: Floats, arm_draws: Floats) -> Floats:
        # Each point of the grid stands for the cell around it.
        weights, rows = self.centre_weights[places], np.arange(len(places))
        edges = weights.cumsum(axis=1)
        targets = centre_draws * edges[:, -1]
        cells = (edges < targets[:, None]).sum(axis=1)
        within = 0.5 - (edges[rows, cells] - targets) / weights[rows, cells]
        logits = (self.logits[places, cells] + within * self.steps[places])[:, None]
        means: Floats = expit(logits).repeat(len(self.successes), axis=1)
        differ = np.isfinite(self.kappas[places])
        kappas, logits = self.kappas[places][differ, None], logits[differ]
        means[differ] = betaincinv(
            kappas * expit(logits) + self.successes,
            kappas * expit(-logits) + self.failures,
            arm_draws[differ],
        )
        return means


def log_density(
    kappas: Floats, successes: Tally, failures: Tally, pulls: Tally
) -> Callable[[Floats], Floats]:
    """The log of likelihood times prior, as a function of logit c with a row for each κ."""
    finite = kappas[:-1, None]
    divisors = log_rising_excess(finite, *pulls)

    def at(logits: Floats) -> Floats:
        logs: Floats = (0.5 + np.dot(*successes)) * log_expit(logits)
        logs += (0.5 + np.dot(*failures)) * log_expit(-logits)
        logs[:-1] += log_rising_excess(finite * expit(logits[:-1]), *successes) - divisors
        logs[:-1] += log_rising_excess(finite * expit(-logits[:-1]), *failures)
        return logs

    return at


def log_rising_excess(starts: Floats, counts: Floats, arms: Ints) -> Floats:
    """For each a of `starts`, the sum over arms of ln(Γ(a + count) / (Γ(a) a^count))."""
    sums, is_large = np.zeros(starts.shape), starts > STIRLING_FROM
    small, large = starts[~is_large, None], starts[is_large, None]
    for first in range(0, len(counts), COUNTS_AT_ONCE):
        n, times = counts[first : first + COUNTS_AT_ONCE], arms[first : first + COUNTS_AT_ONCE]
        sums[~is_large] += (gammaln(small + n) - gammaln(small) - n * np.log(small)) @ times
        # Two large log-gammas would lose their difference to rounding.
        ends = large + n
        sums[is_large] += ((ends - 0.5) * np.log1p(n / large) - n - n / ends / large / 12) @ times
    return sums


def narrowed_grids(density: Callable[[Floats], Floats], rows: int) -> Floats:
    """For each row of a log density with one peak, even points that just cover it."""
    lows, highs = np.full(rows, -WIDEST_LOGIT), np.full(rows, WIDEST_LOGIT)
    each, end = np.arange(rows), COARSE_POINTS - 1
    for _ in range(MOST_NARROWINGS):
        points = np.linspace(lows, highs, COARSE_POINTS, axis=1)
        logs = density(points)
        kept = logs >= logs.max(axis=1, keepdims=True) - NEGLIGIBLE
        first, last = kept.argmax(axis=1), end - kept[:, ::-1].argmax(axis=1)
        lows, highs = points[each, (first - 1).clip(0)], points[each, (last + 1).clip(0, end)]
        if (last - first).min() >= COARSE_POINTS // 3:
            break
    return np.linspace(lows, highs, FINE_POINTS, axis=1)


class NormalModel(HierarchicalModel):
    """A flat prior on c, and each mean ~ N(c, s² / κ), where s² is the pooled variance."""

    def __init__(self, pulls: Floats, means: Floats, variances: Floats, pooled: float) -> None:
        self.means, self.errors = means, np.fmax(np.where(pulls > 1, variances, 0), pooled) / pulls
        self.spreads = pooled / concentrations(float(pulls.mean()))
        """τ², for each κ."""
        self.centres, self.precisions, logs = np.empty((3, len(self.spreads)))
        for place, spread in enumerate(self.spreads):
            u = 1 / (spread + self.errors)
            self.precisions[place] = total = u.sum()
            self.centres[place] = centre = means[0] + u @ (means - means[0]) / total
            logs[place] = (np.log(u).sum() - np.log(total) - u @ (means - centre) ** 2) / 2
        super().__init__(logs)
        self.shrunk_means = np.zeros(len(pulls))
        for weight, spread, centre in zip(self.weights, self.spreads, self.centres, strict=True):
            trust = spread / (spread + self.errors)
            self.shrunk_means += weight * (centre + trust * (means - centre))

    def means_given(self, places: Any, centre_draws: Floats, arm_draws: Floats) -> Floats:
        centres = self.centres[places] + ndtri(centre_draws) / np.sqrt(self.precisions[places])
        centres, spreads = centres[:, None], self.spreads[places, None]
        trust = spreads / (spreads + self.errors)
        noise = np.sqrt(trust * self.errors) * ndtri(arm_draws)
        means: Floats = centres + trust * (self.means - centres) + noise
        return means


def pooled_variance(pulls: Floats | Ints, variances: Floats) -> float:
    """The arms' sample variances, weighted by pulls - 1. An arm with one pull needs none."""
    several = pulls > 1
    if not several.any():
        raise InputError("every arm has only one pull, so the rewards' variance is unknown")
    if not (np.isfinite(variances[several]) & (variances[several] >= 0)).all():
        raise InputError("every arm with more than one pull needs a variance of at least 0")
    pooled = float(np.average(variances[several], weights=pulls[several] - 1))
    if pooled == 0:
        raise InputError("no arm's rewards vary, so the table does not show how noisy they are")
    return pooled


def reward_variances(pulls: Floats | Ints, variances: Floats) -> Floats:
    """Each arm's variance, or the pooled one if larger: an arm with no sales is not certain."""
    return np.maximum(np.where(pulls > 1, variances, 0), pooled_variance(pulls, variances))


def rate_model(successes: ArrayLike, failures: ArrayLike) -> RateModel:
    """The model of arms that pay 0 or 1."""
    return RateModel(np.asarray(successes, float), np.asarray(failures, float))


def normal_model(
    pulls: ArrayLike, means: ArrayLike, variances: ArrayLike, pooled: float | None = None
) -> NormalModel:
    """The model of arms with real rewards, from their sample variances. Each needs a pull."""
    pulls, means, variances = (np.asarray(each, float) for each in (pulls, means, variances))
    return NormalModel(pulls, means, variances, pooled or pooled_variance(pulls, variances))
