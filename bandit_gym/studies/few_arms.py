"""UCB, action elimination and the best agents over 2,000 pulls, on two arms and on three."""

from collections.abc import Iterator

import numpy as np

from bandit_gym import theory
from bandit_gym.inference.estimates import mean_of
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, curve, excess, finals, regret

AGENTS = ["ae", "ucb", "moss", "thompson", "ada-ucb", "horizon-ucb"]
HORIZON, SHOWN_GAP = 2000, 0.5


def two_arms(study: Study) -> Iterator[Claim]:
    yield from across_gaps(study, "Two Gaussian arms, with means (gap, 0)", "TwoArm", [0, 1])


def three_arms(study: Study) -> Iterator[Claim]:
    title = "Three Gaussian arms, with means (gap, gap/2, 0)"
    yield from across_gaps(study, title, "ThreeArm", [0, 0.5, 1])
    actions = study.race("ThreeArm", ["ucb"], runs=200, gap=1.0, record=True).actions["ucb"]
    difference = 0.5 * (actions == 1).sum(axis=1) - (actions == 2).sum(axis=1)
    text = "at gap 1, the middle arm costs ucb more than the worst arm does, by"
    yield check(text, mean_of(difference), ">", 0)


def across_gaps(study: Study, title: str, task: str, shares: list[float]) -> Iterator[Claim]:
    """Race at each gap. An arm's own gap is its share of that."""
    gaps = study.size([0.02, 0.05, 0.1, 0.2, 0.3, SHOWN_GAP, 0.75, 1.0, 1.5, 2.0], [SHOWN_GAP, 2.0])
    races = {gap: study.race(task, AGENTS, study.size(2000, 400), gap=gap) for gap in gaps}
    shown, chart = races[SHOWN_GAP], study.new_chart(title)
    chart.panel(f"over time, at gap {SHOWN_GAP}", "round", "regret")
    for agent in AGENTS:
        chart.measured(agent, curve(shown, agent))
    chart.panel(f"after {HORIZON:,} pulls", "gap", "regret", log="xy")
    for agent in AGENTS:
        chart.measured(agent, {gap: regret(races[gap], agent) for gap in gaps})

    reported, from_pulls = {}, {}
    for gap, race in races.items():
        for agent in AGENTS:
            pulls = race.arms.loc[race.arms["agent"] == agent, "pulls"]
            reported[agent, gap] = regret(race, agent).value
            from_pulls[agent, gap] = gap * float(pulls @ shares)
    yield check_each("regret is Σ gap × pulls", reported, "=", from_pulls, "{} at gap {}")
    forgone = SHOWN_GAP * HORIZON - finals(shown, "ucb", "total_reward")
    text = "ucb's forgone reward less its regret"
    yield check(text, mean_of(forgone - finals(shown, "ucb")), "=", 0)
    ucb = {gap: regret(races[gap], "ucb") for gap in gaps}
    bounds = {gap: theory.ucb_bound(gap * np.array(shares), HORIZON, 1.0) for gap in gaps}
    yield check_each("ucb is under its bound", ucb, "≤", bounds, "gap {}")
    text = f"at gap {SHOWN_GAP}, ae has more regret than ucb, by"
    yield check(text, excess(shown, "ae", "ucb"), ">", 0)
    yield check("and ucb has more than ada-ucb, by", excess(shown, "ucb", "ada-ucb"), ">", 0)
