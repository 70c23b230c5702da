"""No test tells two Gaussians apart from too few samples: each link of the argument."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy import stats

from bandit_gym import theory
from bandit_gym.report.palette import BLUE, GREEN, ORANGE, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, at_least, equals, share_of, throughout
from bandit_gym.studies.lab import Findings, Lab

GAP = 0.5
SAMPLES = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96]
ERRORS = [0.2, 0.1, 0.05, 0.01, 1e-3, 1e-4, 1e-6]


def integrals(samples: int) -> tuple[float, float, float]:
    """Overlap, Bhattacharyya coefficient and KL divergence of the sample mean's two laws."""
    shift = GAP * math.sqrt(samples)
    x, step = np.linspace(shift / 2 - 15, shift / 2 + 15, 300_001, retstep=True)
    p, q = stats.norm.pdf(x), stats.norm.pdf(x, shift)
    overlap, affinity, divergence = (
        float(each.sum() * step) for each in (np.minimum(p, q), np.sqrt(p * q), p * np.log(p / q))
    )
    return overlap, affinity, divergence


def run(lab: Lab) -> Findings:
    trials = lab.size(100_000, 10_000)
    # The best test says "the higher mean" when the sample mean is past the midpoint.
    errs = {k: share_of(lab.rng.normal(size=(trials, k)).mean(axis=1) > GAP / 2) for k in SAMPLES}
    exact = {k: theory.best_test_error(GAP, k) for k in SAMPLES}
    floors = {k: theory.error_floor(GAP, k) for k in SAMPLES}
    overlaps, affinities, divergences = (
        dict(zip(SAMPLES, column, strict=True))
        for column in zip(*map(integrals, SAMPLES), strict=True)
    )
    needed = {
        delta: next(k for k in itertools.count(1) if theory.best_test_error(GAP, k) <= delta)
        for delta in ERRORS
    }

    chart = Chart(f"Testing N(0, 1) against N({GAP}, 1)", panels=2)
    chart.panel("the chain of lower bounds", "samples k", "chance of error", log="y")
    chart.measured("the best test, simulated", errs, LineStyle(BLUE), line=False)
    chart.predicted("overlap / 2", {k: overlaps[k] / 2 for k in SAMPLES}, LineStyle(GREEN))
    chart.predicted(
        "Bhattacharyya² / 4",
        {k: affinities[k] ** 2 / 4 for k in SAMPLES},
        LineStyle(ORANGE, "dashdot"),
    )
    chart.predicted("exp(-KL) / 4", floors)
    chart.panel("the sample size needed", "error δ", "samples", log="x")
    chart.measured("by the best test", needed, LineStyle(BLUE))
    chart.predicted(
        "2 ln(1/4δ) / gap²", {delta: theory.samples_needed(GAP, delta) for delta in ERRORS}
    )

    links: list[Callable[[int], Claim]] = [
        lambda k: equals("the best test errs with chance Φ(-gap √k / 2)", errs[k], exact[k]),
        lambda k: equals(
            "that is half the overlap, to the 1e-8 of the integral", overlaps[k] / 2, exact[k], 1e-8
        ),
        lambda k: at_least("overlap ≥ Bhattacharyya² / 2", overlaps[k], affinities[k] ** 2 / 2),
        lambda k: at_least(
            "Bhattacharyya² ≥ exp(-KL)", affinities[k] ** 2, math.exp(-divergences[k])
        ),
        lambda k: equals(
            "exp(-KL) / 4 is exp(-k gap²/2) / 4", math.exp(-divergences[k]) / 4, floors[k]
        ),
    ]
    sizes = {
        f"δ = {delta}": at_least(
            "error δ takes 2 ln(1/4δ) / gap² samples", k, theory.samples_needed(GAP, delta)
        )
        for delta, k in needed.items()
    }
    return chart.findings(
        *(throughout({f"k = {k}": link(k) for k in SAMPLES}) for link in links), throughout(sizes)
    )
