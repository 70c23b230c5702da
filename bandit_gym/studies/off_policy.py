"""Each off-policy estimator against the truth: its bias, its error and its range's coverage."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.agents.choice import draw_from
from bandit_gym.errors import DataWarning
from bandit_gym.inference.estimates import Estimate, Share, mean_of, share_of
from bandit_gym.off_policy.collecting import collect
from bandit_gym.off_policy.evaluating import evaluate
from bandit_gym.protocol import Floats, Problem
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, finals

MEANS, SHARES = np.array([0.6, 0.65, 0.7, 0.8]), np.array([0.4, 0.3, 0.2, 0.1])
STYLES = {"ips": "orange", "snips": "green dashed", "dm": "pink", "dr": "blue"}
WITH_RANGES = ("ips", "snips", "dr")
ITEMS, RARE_ROWS, COMMON = 80, 10_000, 50
REPLAYED, REPLAY_SHARES, KEPT = (0.8, 0.2), np.array([0.2, 0.8]), 100


class FixedShares:
    """A logger that never learns, so that one long log can be cut into independent ones."""

    def __init__(self, shares: Floats) -> None:
        self.shares = shares

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng = rng

    def probabilities(self, observation: object) -> Floats:
        return self.shares.copy()

    def act(self, observation: object) -> int:
        return draw_from(self.shares, self.rng)

    def update(self, observation: object, action: int, reward: float, after: object) -> None:
        pass


def run(study: Study) -> Iterator[Claim]:
    study.new_chart("Off-policy estimates against the truth", panels=3)
    yield from fixed_logger(study)
    yield from rare_clicks(study)
    yield from replay(study)
    yield from learning_logger(study)


def logs_of(study: Study, agent: Any, means: Any, rows: int, **settings: Any) -> pd.DataFrame:
    task = {"means": list(means)}
    return collect(
        "Bandit-Bernoulli-v0", agent, rows, study.fresh_seed(), env_kwargs=task, **settings
    )


def cut(log: pd.DataFrame, rows: int, count: int) -> list[pd.DataFrame]:
    return [log.iloc[rows * part : rows * (part + 1)] for part in range(count)]


def summaries(logs: Any, policies: Any, **settings: Any) -> dict[Any, pd.DataFrame]:
    """For each policy and estimator, a row for each log."""
    with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore", DataWarning)
        found = pd.concat(
            evaluate(log, policies, seed=seed, **settings).summary for seed, log in enumerate(logs)
        )
    return dict(iter(found.groupby(["policy", "estimator"])))


def coverage(found: pd.DataFrame, truth: float) -> Share:
    """Among the ranges that are shown. A log that never took some action gives none."""
    hits = (found["low"] <= truth) & (truth <= found["high"])
    return Share(float(hits.sum()), max(int(found["low"].count()), 1))


def error_of(found: pd.DataFrame, truth: float) -> Estimate:
    """The root mean square."""
    square = mean_of((found["value"] - truth) ** 2)
    return Estimate(math.sqrt(square.value), square.error / (2 * math.sqrt(square.value)))


def fixed_logger(study: Study) -> Iterator[Claim]:
    """The target moves a share of the logger's traffic to the best arm, which it seldom pulls."""
    sizes, count = study.size([250, 1000, 4000], [125, 500]), study.size(200, 50)
    moves, last = study.size([0, 0.25, 0.5, 0.75, 1], [0.25, 1]), sizes[-1]
    targets = {move: (1 - move) * SHARES + move * np.eye(len(MEANS))[-1] for move in moves}
    truths = {move: float(target @ MEANS) for move, target in targets.items()}
    found: dict[tuple[int, float, str], pd.DataFrame] = {}
    for rows in sizes:
        log = logs_of(study, FixedShares(SHARES), MEANS, rows * count)
        policies = targets if rows == last else {1: targets[1]}
        by_policy = summaries(cut(log, rows, count), policies)
        found |= {(rows, float(move), name): each for (move, name), each in by_policy.items()}
    errors = {key: error_of(each, truths[key[1]]) for key, each in found.items()}
    study.chart.panel("all traffic moved to a rare arm", "rows", "root mean square error", "xy")
    for name, style in STYLES.items():
        study.chart.measured(name, {rows: errors[rows, 1, name] for rows in sizes}, style)
    study.chart.panel(f"{last:,} rows", "share of traffic moved", "root mean square error")
    for name, style in STYLES.items():
        study.chart.measured(name, {move: errors[last, move, name] for move in moves}, style)

    case = "{} rows, {} moved, {}"
    ranged = {key: each for key, each in found.items() if key[2] in WITH_RANGES}
    biases = {key: mean_of(each["value"] - truths[key[1]]) for key, each in ranged.items()}
    yield check_each("ips, snips and dr show no bias", biases, "=", 0, case)
    short = mean_of(truths[1] - found[last, 1, "dm"]["value"])
    yield check("dm falls short of the truth, since its model shrinks", short, ">", 0)
    squares = {key: (targets[key[1]] ** 2 / SHARES) @ MEANS for key in found if key[2] == "ips"}
    exact = {key: math.sqrt((squares[key] - truths[key[1]] ** 2) / key[0]) for key in squares}
    measured = {key: errors[key] for key in exact}
    yield check_each("the error of ips is sqrt(Var(wr) / rows)", measured, "=", exact, case)
    of_ips, of_dr = (
        np.array(
            [math.sqrt(rows) * abs(found[rows, 1, name]["value"] - truths[1]) for rows in sizes]
        )
        for name in ("ips", "dr")
    )
    yield check(
        "dr is nearer the truth than ips, times sqrt(rows)", mean_of(of_ips - of_dr), ">", 0
    )
    covered = {key: coverage(ranged[key], truths[key[1]]) for key in ranged if key[0] == last}
    yield check_each("on the longest logs, ranges cover 95%", covered, "≥", 0.95, case)


def rare_clicks(study: Study) -> Iterator[Claim]:
    """Many rows are needed, so these logs are drawn at once and not played."""
    shares = 1 / np.arange(1, ITEMS + 1) ** 1.5
    shares /= shares.sum()
    factors = study.size([1, 3, 10, COMMON], [1, COMMON])

    def log(rates: Floats) -> pd.DataFrame:
        items = study.rng.choice(ITEMS, RARE_ROWS, p=shares)
        clicks = study.rng.random(RARE_ROWS) < rates[items]
        return pd.DataFrame({"item": items, "click": clicks, "propensity": shares[items]})

    found, truths = {}, {}
    for factor in factors:
        rates = factor * np.linspace(0.001, 0.007, ITEMS)
        logs = (log(rates) for _ in range(study.size(500, 100 if factor == 1 else 30)))
        by_policy, truths[factor] = summaries(logs, ["uniform"], actions=ITEMS), rates.mean()
        found[factor] = {name: by_policy["uniform", name] for name in WITH_RANGES}
    title = f"uniform on a skewed log of {ITEMS} items"
    study.chart.panel(title, "mean effective rewards", "share of ranges that cover", "x")
    sizes = {factor: found[factor]["dr"]["effective_rewards"] for factor in factors}
    for name in WITH_RANGES:
        points = {sizes[each].mean(): coverage(found[each][name], truths[each]) for each in factors}
        study.chart.measured(name, points, STYLES[name])
    study.chart.predicted("95%", {sizes[each].mean(): 0.95 for each in factors})
    covered = {
        (each, name): coverage(found[each][name], truths[each])
        for each in factors
        for name in WITH_RANGES
    }
    yield check_each(
        "however rare the clicks, ranges cover 95%", covered, "≥", 0.95, "{} times the clicks, {}"
    )
    rare = found[1]["dr"]
    misses = share_of(abs(rare["value"] - truths[1]) > 1.96 * rare["se"])
    yield check("on rare clicks, 1.96 standard errors miss more than 5%", misses, ">", 0.05)


def learning_logger(study: Study) -> Iterator[Claim]:
    rows, count, biases = study.size(500, 200), study.size(200, 25), {}
    for agent, explore in {"epsilon-greedy(0.3)": 0, "exp3": 0, "thompson": 0.3}.items():
        logs = (logs_of(study, agent, MEANS, rows, explore=explore) for _ in range(count))
        found = summaries(logs, ["uniform"], actions=len(MEANS))["uniform", "ips"]
        biases[agent] = mean_of(found["value"] - MEANS.mean())
    yield check_each("on the logs of agents that learn, ips is unbiased", biases, "=", 0, "{}")


def replay(study: Study) -> Iterator[Claim]:
    """The logger favours the worse arm. As a context, the round has the agent asked on each row."""
    count, rows = study.size(100, 12), round(KEPT / REPLAY_SHARES.min())
    logs = cut(logs_of(study, FixedShares(REPLAY_SHARES), REPLAYED, rows * count), rows, count)
    race = study.race("Bernoulli", ["thompson"], 2000, means=REPLAYED, horizon=KEPT)
    live = {
        "random": Estimate(sum(REPLAYED) / 2),
        "thompson": mean_of(finals(race, "thompson", "total_reward") / KEPT),
    }
    gaps = {}
    for case, context in {"no context": False, "a context": "round"}.items():
        found = summaries(logs, list(live), context=context)
        for agent, truth in live.items():
            value, error = mean_of(found[agent, "replay"]["value"])
            gaps[agent, case] = Estimate(value - truth.value, math.hypot(error, truth.error))
    yield check_each("a replay earns what a live run does", gaps, "=", 0, "{}, with {}")
