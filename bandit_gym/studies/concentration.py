"""Markov's inequality, Hoeffding's lemma, and how often UCB's good event fails."""

import numpy as np

from bandit_gym import theory
from bandit_gym.report.palette import BLUE, ORANGE, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, Share, at_most, mean_of, share_of, throughout
from bandit_gym.studies.lab import Findings, Lab
from bandit_gym.theory.limits import ucb_width

LEVELS, RATES, HORIZONS = [1.5, 2, 3, 4, 6, 8], np.arange(-4, 4.5, 1.0), [10, 30, 100]
ARMS, BLOCK = 2, 10_000


def run(lab: Lab) -> Findings:
    chart, trials = (
        Chart("From Markov's inequality to confidence intervals", 3),
        lab.size(200_000, 20_000),
    )
    return chart.findings(*(part(lab, chart, trials) for part in (markov, hoeffding, good_event)))


def markov(lab: Lab, chart: Chart, trials: int) -> Claim:
    chart.panel("Markov, for X ≥ 0 with mean 1", "level a", "P(X ≥ a)", log="y")
    bounds = {a: theory.markov_bound(1.0, a) for a in LEVELS}
    tails = {
        "exponential": {a: share_of(lab.rng.exponential(size=trials) >= a) for a in LEVELS},
        "either 0 or a": {a: share_of(a * lab.rng.binomial(1, 1 / a, trials) >= a) for a in LEVELS},
    }
    for name, colour in zip(tails, (BLUE, ORANGE), strict=True):
        chart.measured(name, tails[name], LineStyle(colour), line=False)
    chart.predicted("1 / a", bounds)
    text = "P(X ≥ a) ≤ E[X] / a"
    return throughout(
        {
            f"{name}, a = {a}": at_most(text, tails[name][a], bounds[a])
            for name in tails
            for a in LEVELS
        }
    )


def hoeffding(lab: Lab, chart: Chart, trials: int) -> Claim:
    chart.panel("Hoeffding's lemma, for a centred coin", "λ", "E[exp(λX)]", log="y")
    bounds = {rate: theory.hoeffding_mgf_bound(rate, 1.0) for rate in RATES}
    claims: dict[str, Claim] = {}
    for bias, colour in ((0.5, BLUE), (0.1, ORANGE)):
        centred = lab.rng.binomial(1, bias, trials) - bias
        means = {rate: mean_of(np.exp(rate * centred)) for rate in RATES}
        chart.measured(f"bias {bias}", means, LineStyle(colour))
        text = "E[exp(λX)] ≤ exp(λ²/8)"
        claims |= {
            f"bias {bias}, λ = {rate}": at_most(text, means[rate], bounds[rate])
            for rate in RATES
            if rate
        }
    chart.predicted("exp(λ²/8)", bounds)
    return throughout(claims)


def good_event(lab: Lab, chart: Chart, trials: int) -> Claim:
    def failures(horizon: int) -> int:
        counts = np.arange(1, horizon + 1)
        widths = [ucb_width(int(count), ARMS, horizon, 1.0) for count in counts]
        means = lab.rng.normal(size=(BLOCK, ARMS, horizon)).cumsum(axis=2) / counts
        return int((np.abs(means) > widths).any(axis=(1, 2)).sum())

    shares = {T: Share(sum(failures(T) for _ in range(trials // BLOCK)), trials) for T in HORIZONS}
    chart.panel(
        "the good event, on two Gaussian arms", "horizon T", "chance that it fails", log="xy"
    )
    chart.measured("simulated", shares, LineStyle(BLUE))
    chart.predicted("2 / T", {T: 2 / T for T in HORIZONS})
    text = "some interval of ucb's fails with chance at most 2/T"
    return throughout({f"T = {T}": at_most(text, shares[T], 2 / T) for T in HORIZONS})
