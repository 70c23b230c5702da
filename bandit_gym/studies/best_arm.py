"""Garivier and Kaufmann's table of pulls, and the errors of each threshold on a near tie."""

import math
from collections.abc import Iterator

import numpy as np

from bandit_gym import theory
from bandit_gym.inference.estimates import Estimate, Share, mean_of
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, finals

DELTA, CAP = 0.1, 20_000
MEANS = {1: (0.5, 0.45, 0.43, 0.4), 2: (0.3, 0.21, 0.2, 0.19, 0.18)}
# Garivier and Kaufmann 2016, table 1: mean pulls over 3,000 runs, with the heuristic threshold.
PUBLISHED = {"track-and-stop": {1: 4052, 2: 1406}, "kl-lucb": {1: 8437, 2: 2716}}
NEAR_TIE = (0.5, 0.5 - 1e-9)


def run(study: Study) -> Iterator[Claim]:
    study.new_chart(f"Naming the best arm, at delta {DELTA}")
    yield from published_table(study)
    yield from near_tie(study)


def published_table(study: Study) -> Iterator[Claim]:
    others = study.size(["top-two", "betting-race", "round-robin"], [])
    agents, runs = [*PUBLISHED, *others], study.size(3000, 100)
    goal = {"goal": "best-arm", "delta": DELTA, "threshold": "heuristic"}
    races = {
        k: study.race("Bernoulli", agents, runs, None, False, means=MEANS[k], **goal) for k in MEANS
    }
    pulls = {
        agent: {k: mean_of(finals(races[k], agent, "pulls")) for k in MEANS} for agent in agents
    }
    limit = theory.bernoulli_kl(DELTA, 1 - DELTA)
    floors = {k: theory.characteristic_time(MEANS[k]) * limit for k in MEANS}
    study.chart.panel("their two tasks", "task", "mean pulls")
    study.chart.axes.set(xticks=list(MEANS), xlim=(0.8, 2.2))
    for agent in agents:
        study.chart.measured(agent, pulls[agent])
    study.chart.predicted("lower bound", floors, "black dotted")
    for agent, published in PUBLISHED.items():
        # A published mean has a standard error of its own.
        widen = math.sqrt(1 + runs / 3000)
        both = {k: Estimate(each.value, each.error * widen) for k, each in pulls[agent].items()}
        yield check_each(f"{agent} needs the published pulls", both, "=", published, "task {}")
    text = "track-and-stop stays above the lower bound"
    yield check_each(text, pulls["track-and-stop"], "≥", floors, "task {}")


def near_tie(study: Study) -> Iterator[Claim]:
    """No test can tell these arms apart, so half of the runs that stop are wrong."""
    runs, errors = study.size(3000, 400), {}
    study.chart.panel(
        "two coins 1e-9 apart", "pulls", "share of runs that have stopped wrongly", "x"
    )
    study.chart.predicted("delta", {10: DELTA, CAP: DELTA})
    for name, agent, threshold, style in (
        ("top-two, proven", "top-two", "proven", "top-two"),
        ("betting-race", "betting-race", "proven", "betting-race"),
        ("top-two, heuristic", "top-two", "heuristic", "top-two dotted"),
    ):
        goal = {"goal": "best-arm", "delta": DELTA, "threshold": threshold, "horizon": CAP}
        race = study.race("Bernoulli", [agent], runs, None, False, means=NEAR_TIE, **goal)
        stops = finals(race, agent, "pulls")[finals(race, agent, "wrong") > 0]
        shares = {t: Share(int(np.sum(stops <= t)), runs) for t in np.geomspace(10, CAP, 40)}
        study.chart.measured(name, shares, style)
        errors[name] = Share(len(stops), runs)
        if threshold == "proven":
            yield check(f"{name} is wrong in at most delta of the runs", errors[name], "≤", DELTA)
    text = "the heuristic threshold is wrong in more than a tenth of delta"
    yield check(text, errors["top-two, heuristic"], ">", DELTA / 10)
