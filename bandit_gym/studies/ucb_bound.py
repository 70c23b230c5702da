"""UCB pulls each bad arm only logarithmically often."""

import math

from bandit_gym import theory
from bandit_gym.report.palette import GREY, ORANGE, PINK, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Estimate, at_most, throughout
from bandit_gym.studies.lab import Findings, Lab, regret

GAPS = [0.0, 0.5, 1.0]


def run(lab: Lab) -> Findings:
    horizons = lab.size([100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000], [1000, 10_000])
    agents = ["ucb", "ada-ucb"]
    races = {
        T: lab.race("ThreeArm", agents, lab.size(200, 50), gap=1.0, horizon=T) for T in horizons
    }
    chart, claims = Chart("UCB on three Gaussian arms, with gaps 0, 0.5 and 1", panels=2), []

    chart.panel("pulls of each bad arm", "horizon T", "pulls", log="xy")
    for arm, colour in ((1, ORANGE), (2, PINK)):
        gap = GAPS[arm]
        # An arm's pulls are given the error that they would have if they caused all the regret.
        pulls = {
            T: Estimate(race.arms["pulls"][arm], regret(race, "ucb").error / gap)
            for T, race in races.items()
        }
        limits = {T: theory.ucb_pulls(gap, len(GAPS), T, 1.0) for T in horizons}
        chart.measured(f"gap {gap}", pulls, LineStyle(colour))
        chart.predicted("its bound", limits, LineStyle(colour, "dashed"))
        text = f"pulls at gap {gap} are at most 8 ln(nT²)/gap² + 2"
        claims.append(
            throughout({f"T = {T}": at_most(text, pulls[T], limits[T]) for T in horizons})
        )

    chart.panel("regret", "horizon T", "regret", log="x")
    bounds = {T: theory.ucb_bound(GAPS, T, 1.0) for T in horizons}
    for agent in agents:
        chart.measured(agent, {T: regret(races[T], agent) for T in horizons})
    chart.predicted("ucb's bound", bounds)
    floor = {T: theory.lai_robbins_rate(GAPS, 1.0) * math.log(T) for T in horizons}
    chart.predicted(
        "Lai-Robbins (asymptotic: no floor at finite T)", floor, LineStyle(GREY, "dotted")
    )
    under = {
        f"T = {T}": at_most("regret is under its bound", regret(races[T], "ucb"), bounds[T])
        for T in horizons
    }
    return chart.findings(*claims, throughout(under))
