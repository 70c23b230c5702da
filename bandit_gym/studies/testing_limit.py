"""No test tells two Gaussians apart from too few samples: each link of the argument."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import stats

from bandit_gym import theory
from bandit_gym.inference.estimates import share_of
from bandit_gym.studies.claims import Claim, check_each
from bandit_gym.studies.study import Study

GAP, CASE = 0.5, "k = {}"
SAMPLES = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96]
ERRORS = [0.2, 0.1, 0.05, 0.01, 1e-3, 1e-4, 1e-6]


def error_bounds(samples: float) -> tuple[float, float, float]:
    """Overlap / 2, Bhattacharyya² / 4 and exp(-KL) / 4, integrated over the mean's two laws."""
    shift = GAP * math.sqrt(samples)
    x, step = np.linspace(shift / 2 - 15, shift / 2 + 15, 300_001, retstep=True)
    p, q = stats.norm.pdf(x), stats.norm.pdf(x, shift)
    overlap, affinity, divergence = (
        float(each.sum() * step) for each in (np.minimum(p, q), np.sqrt(p * q), p * np.log(p / q))
    )
    return overlap / 2, affinity**2 / 4, math.exp(-divergence) / 4


def fewest_samples(delta: float) -> float:
    return next((k for k in range(1, 10_000) if theory.best_test_error(GAP, k) <= delta), math.nan)


def run(study: Study) -> Iterator[Claim]:
    draws = study.size(100_000, 10_000)
    # The best test says "the higher mean" when the sample mean is past the midpoint.
    errs = {k: share_of(study.rng.normal(size=(draws, k)).mean(axis=1) > GAP / 2) for k in SAMPLES}
    exact = {k: theory.best_test_error(GAP, k) for k in SAMPLES}
    floors = {k: theory.error_floor(GAP, k) for k in SAMPLES}
    by_overlap, by_affinity, by_divergence = {}, {}, {}
    for k in SAMPLES:
        by_overlap[k], by_affinity[k], by_divergence[k] = error_bounds(k)
    needed = {delta: fewest_samples(delta) for delta in ERRORS}
    least = {delta: theory.samples_needed(GAP, delta) for delta in ERRORS}

    chart = study.new_chart(f"Testing N(0, 1) against N({GAP}, 1)")
    chart.panel("the chain of lower bounds", "samples k", "chance of error", log="y")
    chart.measured("the best test, simulated", errs, "blue none")
    chart.predicted("overlap / 2", by_overlap, "green")
    chart.predicted("Bhattacharyya² / 4", by_affinity, "orange dashdot")
    chart.predicted("exp(-KL) / 4", floors)
    chart.panel("the sample size needed", "error δ", "samples", log="x")
    chart.measured("by the best test", needed, "blue")
    chart.predicted("2 ln(1/4δ) / gap²", least)

    yield check_each("the best test errs with chance Φ(-gap √k / 2)", errs, "=", exact, CASE)
    text = "that is half the overlap, to the 1e-8 of the integral"
    yield check_each(text, by_overlap, "=", exact, CASE, allowance=1e-8)
    yield check_each("it is at least Bhattacharyya² / 4", exact, "≥", by_affinity, CASE)
    yield check_each("Bhattacharyya² / 4 ≥ exp(-k gap²/2) / 4", by_affinity, "≥", floors, CASE)
    yield check_each("exp(-KL) / 4 is exp(-k gap²/2) / 4", by_divergence, "=", floors, CASE)
    yield check_each("error δ takes 2 ln(1/4δ) / gap² samples", needed, "≥", least, "δ = {}")
    reached = {delta: error_bounds(least[delta])[2] / delta for delta in ERRORS}
    yield check_each("with that many, exp(-KL) / 4δ is 1", reached, "=", 1, "δ = {}")
