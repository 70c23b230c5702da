"""Agents that need no horizon, and what restarting costs."""

from collections.abc import Iterator

from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, curve, excess, regret

ANYTIME, TUNED, EARLY = ["ucb1", "anytime-ucb", "thompson"], ["ucb", "moss"], 500


def run(study: Study) -> Iterator[Claim]:
    restarted = [f"doubling({agent})" for agent in TUNED]
    runs, seed = study.size(4000, 400), study.fresh_seed()
    race = study.race("TwoArm", ANYTIME + TUNED + restarted, runs, seed)
    short = study.race("TwoArm", ANYTIME + restarted, runs, seed, horizon=EARLY)

    chart = study.new_chart("Not knowing the horizon: two Gaussian arms, gap 0.5")
    chart.panel("anytime agents, beside ucb, which knows it", "round", "regret")
    for agent in ["ucb", *ANYTIME]:
        chart.measured(agent, curve(race, agent))
    chart.panel("restarting on doubling horizons", "round", "regret")
    for agent, wrapped in zip(TUNED, restarted, strict=True):
        chart.measured(agent, curve(race, agent))
        chart.measured(wrapped, curve(race, wrapped), f"{agent} dashdot")

    whole = {agent: regret(short, agent).value for agent in ANYTIME + restarted}
    early = {agent: curve(race, agent)[EARLY].value for agent in whole}
    text = f"an anytime agent's first {EARLY} rounds do not depend on the horizon"
    yield check_each(text, whole, "=", early, "{}")
    text = "ucb has more regret than anytime-ucb, by"
    yield check(text, excess(race, "ucb", "anytime-ucb"), ">", 0)
    yield check("restarting costs moss", excess(race, "doubling(moss)", "moss"), ">", 0)
    yield check("restarting costs ucb", excess(race, "doubling(ucb)", "ucb"), ">", 0)
