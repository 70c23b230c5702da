"""Agents that need no horizon, and what restarting costs."""

from bandit_gym.report.palette import LineStyle, built_in_styles
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import above, equals, throughout
from bandit_gym.studies.lab import Findings, Lab, curve, excess, regret

ANYTIME, TUNED, EARLY = ["ucb1", "anytime-ucb", "thompson"], ["ucb", "moss"], 500


def run(lab: Lab) -> Findings:
    restarted = [f"doubling({agent})" for agent in TUNED]
    runs, seed = lab.size(4000, 400), lab.fresh_seed()
    race = lab.race("TwoArm", ANYTIME + TUNED + restarted, runs, seed)
    short = lab.race("TwoArm", ANYTIME + restarted, runs, seed, horizon=EARLY)

    chart = Chart("Not knowing the horizon: two Gaussian arms, gap 0.5", panels=2)
    chart.panel("anytime agents, beside ucb, which knows it", "round", "regret")
    for agent in ["ucb", *ANYTIME]:
        chart.measured(agent, curve(race, agent))
    chart.panel("restarting on doubling horizons", "round", "regret")
    for agent, wrapped in zip(TUNED, restarted, strict=True):
        chart.measured(agent, curve(race, agent))
        chart.measured(
            wrapped, curve(race, wrapped), LineStyle(built_in_styles()[agent].color, "dashdot")
        )

    text = f"an anytime agent's first {EARLY} rounds do not depend on the horizon"
    blind = {
        agent: equals(text, regret(short, agent).value, curve(race, agent)[EARLY].value)
        for agent in ANYTIME + restarted
    }
    return chart.findings(
        throughout(blind),
        above("ucb has more regret than anytime-ucb, by", excess(race, "ucb", "anytime-ucb")),
        above("restarting costs moss", excess(race, "doubling(moss)", "moss")),
        above("restarting costs ucb", excess(race, "doubling(ucb)", "ucb")),
    )
