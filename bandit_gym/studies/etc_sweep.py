"""Explore-then-commit against its m: simulation, exact formula and bound."""

from bandit_gym import theory
from bandit_gym.report.palette import built_in_styles
from bandit_gym.studies.chart import EXACT, Chart
from bandit_gym.studies.claims import above, at_most, equals, share_of, throughout
from bandit_gym.studies.lab import Findings, Lab, finals, regret

GAP, HORIZON = 0.5, 1000


def run(lab: Lab) -> Findings:
    exact = {m: theory.etc_regret(GAP, HORIZON, 1.0, m) for m in range(1, 201)}
    bounds = {m: theory.etc_bound([0, GAP], HORIZON, 1.0, m) for m in exact}
    best = min(exact, key=exact.__getitem__)
    tried = sorted({best, *lab.size([1, 3, 6, 10, 15, 20, 28, 50, 67, 100, 150, 200], [5, 20])})
    agents = {m: f"etc(m={m})" for m in tried}
    race = lab.race("TwoArm", [*agents.values(), "ucb"], lab.size(10_000, 1000), horizon=HORIZON)

    chart = Chart(f"Explore-then-commit on two arms: gap {GAP}, {HORIZON:,} pulls", panels=1)
    chart.panel(
        f"the best m is {best}", "m, the pulls of each arm before it commits", "regret", "y"
    )
    simulated = {m: regret(race, agent) for m, agent in agents.items()}
    chart.measured("etc, simulated", simulated, built_in_styles()["etc"], line=False)
    chart.predicted("exact formula", exact, EXACT)
    chart.predicted("bound", bounds)
    chart.predicted(
        "ucb", dict.fromkeys((1, 200), regret(race, "ucb").value), built_in_styles()["ucb"]
    )

    # A run's regret is gap × m, plus the rest of the horizon if it commits wrongly.
    wrong = {
        f"m = {m}": equals(
            "it commits wrongly as often as the exact formula says",
            share_of(finals(race, agent) > GAP * (m + 0.5)),
            (exact[m] / GAP - m) / (HORIZON - 2 * m),
        )
        for m, agent in agents.items()
    }
    under = {
        f"m = {m}": at_most("the exact regret is under the bound", exact[m], bounds[m])
        for m in exact
    }
    return chart.findings(
        throughout(wrong),
        equals(f"at the best m, {best}, regret is the formula's", simulated[best], exact[best]),
        throughout(under),
        above(
            "ucb, which is not told the gap, has more than that", regret(race, "ucb"), exact[best]
        ),
    )
