"""What late rewards cost, and Google Analytics' simulation of a bandit that updates twice a day."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv, ndtr

from bandit_gym import theory
from bandit_gym.inference.estimates import Estimate, mean_of
from bandit_gym.protocol import Floats, Ints
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, finals, regret

LARGEST_GAP = 0.8
RATES, VISITS_A_DAY, FIRST_DAY, EVEN_TEST = (0.04, 0.05), 100, 14, 22_330
VISITS = VISITS_A_DAY // 2
LONGEST_TEST, RUNS_AT_ONCE = 50_000, 100
# Scott, "Multi-armed bandit experiments", Google Analytics Blog, 2013: the means of 500 runs.
PUBLISHED = {"days saved": 175.0, "conversions saved": 97.5, "right arm named": 0.964}


def run(study: Study) -> Iterator[Claim]:
    study.new_chart("Late rewards", panels=3)
    yield from cost_of_waiting(study)
    yield from google_analytics(study)


def cost_of_waiting(study: Study) -> Iterator[Claim]:
    lags = study.size([1, 10, 30, 100, 300, 1000], [1, 300])
    agents = study.size(["thompson", "ucb1", "kl-ucb", "etc", "exp3"], ["thompson"])
    runs, seed, extra = study.size(200, 100), study.fresh_seed(), {}
    instant = finals(study.race("Bernoulli", ["thompson"], runs, seed), "thompson")
    for rule, label in (("update_every", "batch size"), ("delay", "delay")):
        races = {n: study.race("Bernoulli", agents, runs, seed, False, **{rule: n}) for n in lags}
        study.chart.panel("ten Bernoulli arms, 10,000 pulls", label, "regret", log="xy")
        for agent in agents:
            study.chart.measured(agent, {n: regret(races[n], agent) for n in lags})
        extra[rule] = {n: finals(races[n], "thompson") - instant for n in lags}

    text = "a delay of d costs thompson at most d pulls of the worst arm"
    costs = {n: mean_of(each) for n, each in extra["delay"].items()}
    yield check_each(text, costs, "≤", {n: LARGEST_GAP * n for n in lags}, "d = {}")
    difference = mean_of(extra["delay"][300] - extra["update_every"][300])
    yield check("a delay of 300 costs it more than batches of 300", difference, ">", 0)
    etc = "etc(m=20)"
    race = study.race("TwoArm", [etc], study.size(20_000, 5000), horizon=1000, delay=100)
    exact = theory.etc_regret(0.5, 1000, 1.0, 20, delay=100)
    yield check(
        "etc with a delay of 100 has the exact formula's regret", regret(race, etc), "=", exact
    )


def google_analytics(study: Study) -> Iterator[Claim]:
    """Thompson's draws split the traffic by the chance of being best, as that rule does."""
    tests = [stopped_tests(study) for _ in range(study.size(10, 2))]
    visits, on_worse, is_right = map(np.concatenate, zip(*tests, strict=True))
    saved = (RATES[1] - RATES[0]) * (EVEN_TEST / 2 - on_worse)
    found = (EVEN_TEST - visits) / VISITS_A_DAY, saved, is_right.astype(float)
    study.chart.panel("Google Analytics: 4% against 5%", "day", "share of tests that have ended")
    ended = {day: mean_of(1.0 * (visits <= day * VISITS_A_DAY)) for day in range(0, 301, 2)}
    study.chart.measured("thompson", ended)
    last_day = EVEN_TEST / VISITS_A_DAY
    study.chart.predicted("an even test", {0: 0, last_day - 0.01: 0, last_day: 1, 300: 1})
    for (name, published), values in zip(PUBLISHED.items(), found, strict=True):
        ours = mean_of(values)
        # The published mean has a standard error of its own.
        both = Estimate(ours.value, ours.error * math.sqrt(1 + len(values) / 500))
        yield check(f"{name}, as published", both, "=", published)


def stopped_tests(study: Study) -> tuple[Ints, Floats, Any]:
    """Each test's visits, those of them on the worse arm, and whether it named the better."""
    task = {
        "means": RATES,
        "horizon": study.size(LONGEST_TEST, EVEN_TEST + 170),
        "update_every": VISITS,
    }
    race = study.race("Bernoulli", ["thompson"], RUNS_AT_ONCE, None, True, **task)
    by_update = (RUNS_AT_ONCE, -1, VISITS)
    arms, rewards = (each["thompson"].reshape(by_update) for each in (race.actions, race.rewards))
    pulls = np.array([(arms == arm).sum(axis=2).cumsum(axis=1) for arm in (0, 1)])
    wins = np.array([(rewards * (arms == arm)).sum(axis=2).cumsum(axis=1) for arm in (0, 1)])
    alphas, betas = 1 + wins, 1 + pulls - wins
    last, going = np.zeros(RUNS_AT_ONCE, int), np.arange(RUNS_AT_ONCE)
    for update in range(FIRST_DAY * VISITS_A_DAY // VISITS - 1, pulls.shape[2]):
        last[going] = update
        a, b = alphas[:, going, update], betas[:, going, update]
        # The value remaining is under 1% once one arm is unlikely to be 1% above the other.
        is_open = np.minimum(chance_above(a, b, 1.01), chance_above(a[::-1], b[::-1], 1.01)) >= 0.05
        if not len(going := going[is_open]):
            break
    at_end = np.s_[:, np.arange(RUNS_AT_ONCE), last]
    return (
        (last + 1) * VISITS,
        pulls[at_end][0],
        chance_above(alphas[at_end], betas[at_end], 1) > 0.5,
    )


def chance_above(alphas: Floats, betas: Floats, factor: float) -> Floats:
    """That the second arm's mean is above `factor` times the first's, for each column."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(12)
    # Over the narrower posterior, the other's tail is smooth enough for a few nodes.
    is_first = alphas[0] + betas[0] >= alphas[1] + betas[1]
    (a, other_a), (b, other_b) = (np.where(is_first, x, x[::-1]) for x in (alphas, betas))
    means = betaincinv(a, b, ndtr(nodes)[:, None]) * np.where(is_first, factor, 1 / factor)
    below = weights @ betainc(other_a, other_b, means.clip(max=1)) / weights.sum()
    return np.asarray(np.where(is_first, 1 - below, below))
