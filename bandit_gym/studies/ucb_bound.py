"""UCB pulls each bad arm only logarithmically often."""

import math
from collections.abc import Iterator

from bandit_gym import theory
from bandit_gym.inference.estimates import Estimate
from bandit_gym.studies.claims import Claim, check_each
from bandit_gym.studies.study import Study, regret

AGENTS, GAPS = ["ucb", "ada-ucb"], [0.0, 0.5, 1.0]


def run(study: Study) -> Iterator[Claim]:
    horizons = study.size([100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000], [1000, 10_000])
    runs = study.size(200, 50)
    races = {T: study.race("ThreeArm", AGENTS, runs, gap=1.0, horizon=T) for T in horizons}
    regrets = {T: regret(races[T], "ucb") for T in horizons}
    chart = study.new_chart("UCB on three Gaussian arms, with gaps 0, 0.5 and 1")

    chart.panel("pulls of each bad arm", "horizon T", "pulls", log="xy")
    for arm, colour in ((1, "orange"), (2, "pink")):
        gap = GAPS[arm]
        # An arm's pulls are given the error that they would have if they caused all the regret.
        pulls = {T: Estimate(races[T].arms["pulls"][arm], regrets[T].error / gap) for T in horizons}
        limits = {T: theory.ucb_pulls(gap, len(GAPS), T, 1.0) for T in horizons}
        chart.measured(f"gap {gap}", pulls, colour)
        chart.predicted("its bound", limits, f"{colour} --")
        yield check_each(f"pulls at gap {gap} are at most 8 ln(nT²)/gap² + 2", pulls, "≤", limits)

    chart.panel("regret", "horizon T", "regret", log="x")
    bounds = {T: theory.ucb_bound(GAPS, T, 1.0) for T in horizons}
    for agent in AGENTS:
        chart.measured(agent, {T: regret(races[T], agent) for T in horizons})
    chart.predicted("ucb's bound", bounds)
    floor = {T: theory.lai_robbins_rate(GAPS, 1.0) * math.log(T) for T in horizons}
    chart.predicted("Lai-Robbins (asymptotic: no floor at finite T)", floor, "grey dotted")
    yield check_each("regret is under its bound", regrets, "≤", bounds)
