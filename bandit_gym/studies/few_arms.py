"""UCB, action elimination and the best agents over 2,000 pulls, on two arms and on three."""

import numpy as np

from bandit_gym import theory
from bandit_gym.api import Results
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, above, at_most, equals, mean_of, throughout
from bandit_gym.studies.lab import Findings, Lab, curve, excess, finals, regret

AGENTS = ["ae", "ucb", "moss", "thompson", "ada-ucb", "horizon-ucb"]
HORIZON, SHOWN_GAP = 2000, 0.5


def two_arms(lab: Lab) -> Findings:
    chart = Chart("Two Gaussian arms, with means (gap, 0)", panels=2)
    return chart.findings(*across_gaps(lab, chart, "TwoArm", shares=[0, 1]))


def three_arms(lab: Lab) -> Findings:
    chart = Chart("Three Gaussian arms, with means (gap, gap/2, 0)", panels=2)
    claims = across_gaps(lab, chart, "ThreeArm", shares=[0, 0.5, 1])
    actions = lab.race("ThreeArm", ["ucb"], runs=200, gap=1.0, record=True).actions["ucb"]
    difference = 0.5 * (actions == 1).sum(axis=1) - (actions == 2).sum(axis=1)
    text = "at gap 1, the middle arm costs ucb more than the worst arm does, by"
    return chart.findings(*claims, above(text, mean_of(difference)))


def across_gaps(lab: Lab, chart: Chart, task: str, shares: list[float]) -> list[Claim]:
    """Race at each gap. An arm's own gap is its share of that."""
    gaps = lab.size([0.02, 0.05, 0.1, 0.2, 0.3, SHOWN_GAP, 0.75, 1.0, 1.5, 2.0], [SHOWN_GAP, 2.0])
    races = {gap: lab.race(task, AGENTS, lab.size(2000, 400), gap=gap) for gap in gaps}
    shown = races[SHOWN_GAP]
    chart.panel(f"over time, at gap {SHOWN_GAP}", "round", "regret")
    for agent in AGENTS:
        chart.measured(agent, curve(shown, agent))
    chart.panel(f"after {HORIZON:,} pulls", "gap", "regret", log="xy")
    for agent in AGENTS:
        chart.measured(agent, {gap: regret(races[gap], agent) for gap in gaps})

    def from_pulls(results: Results, agent: str, gap: float) -> float:
        return float(results.arms.loc[results.arms["agent"] == agent, "pulls"] @ shares) * gap

    identities = {
        f"{agent} at gap {gap}": equals(
            "regret is Σ gap × pulls", regret(race, agent).value, from_pulls(race, agent, gap)
        )
        for gap, race in races.items()
        for agent in AGENTS
    }
    bounds = {
        f"gap {gap}": at_most(
            "ucb is under its bound",
            regret(race, "ucb"),
            theory.ucb_bound(gap * np.array(shares), HORIZON, 1.0),
        )
        for gap, race in races.items()
    }
    forgone = SHOWN_GAP * HORIZON - finals(shown, "ucb", "total_reward")
    return [
        throughout(identities),
        equals("ucb's forgone reward less its regret", mean_of(forgone - finals(shown, "ucb")), 0),
        throughout(bounds),
        above(f"at gap {SHOWN_GAP}, ae has more regret than ucb, by", excess(shown, "ae", "ucb")),
        above("and ucb has more than ada-ucb, by", excess(shown, "ucb", "ada-ucb")),
    ]
