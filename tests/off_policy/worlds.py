"""Logs with a known truth. `gain` raises the new policy's rewards; at 0 it equals the logger."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bandit_gym import DataWarning, evaluate


class Case(NamedTuple):
    log: pd.DataFrame
    policies: object
    truth: object
    """The value of the policy, or of each."""
    logged: float
    settings: dict | None = None


def log_of(actions, rewards, propensities, **others):
    columns = {"action": actions, "reward": 1.0 * rewards, "propensity": propensities}
    return pd.DataFrame(columns | others)


def clicks(rng, rows, chances, rate, target, gain):
    chances, rates = np.array(chances), np.full(len(chances), rate)
    rates[target] += gain
    actions = rng.choice(len(chances), rows, p=chances)
    log = log_of(actions, rng.random(rows) < rates[actions], chances[actions])
    return Case(log, [target], rates[target], chances @ rates)


def plain(rng, gain):
    return clicks(rng, 3000, (0.5, 0.3, 0.2), 0.2, 2, gain)


def rare_failures(rng, gain):
    return clicks(rng, 3000, (0.95, 0.05), 0.99, 1, gain)


def rare_successes(rng, gain):
    return clicks(rng, 5000, [0.1] * 10, 0.004, 0, gain)


def payments(rng, gain, amounts, mean):
    actions = 1 * (rng.random(len(amounts)) < 0.2)
    rewards = (rng.random(len(amounts)) < 0.3) * amounts * (1 + gain * actions)
    log = log_of(actions, rewards, np.where(actions, 0.2, 0.8))
    return Case(log, [1], 0.3 * mean * (1 + gain), 0.3 * mean * (1 + 0.2 * gain))


def heavy_tail(rng, gain):
    return payments(rng, gain, rng.lognormal(3, 1.5, 5000), np.exp(3 + 1.5**2 / 2))


def users_in_one_action(rng, gain, sizes, column):
    users = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    actions = rng.integers(2, size=len(sizes))
    rates = rng.beta(1, 4, len(sizes))
    rates += actions * gain * (1 - rates) / 0.8
    ids = {column: np.char.add("u", users.astype(str))}
    log = log_of(actions[users], rng.random(len(users)) < rates[users], 0.5, **ids)
    return Case(log, [1], 0.2 + gain, 0.2 + gain / 2)


def repeated_users(rng, gain):
    return users_in_one_action(rng, gain, rng.geometric(0.1, 600), "uuid")


def twenty_policies(rng, gain):
    case = clicks(rng, 10_000, [0.05] * 20, 0.2, 0, gain)
    return case._replace(policies=list(range(20)), truth=[case.truth] + [0.2] * 19)


def thompson_logger(rng, gain, rows=3000, batch=20):
    """The second arm is 0.05 worse. Its chance of being best is from the normal approximation."""
    rates, wins, pulls, parts = np.array([0.3, 0.25 + gain]), np.ones(2), np.full(2, 2.0), []
    for _ in range(rows // batch):
        means = wins / pulls
        second = ndtr((means[1] - means[0]) / np.sqrt((means * (1 - means) / (pulls + 1)).sum()))
        second = min(max(second, 0.01), 0.99)
        actions = 1 * (rng.random(batch) < second)
        rewards = rng.random(batch) < rates[actions]
        wins, pulls = wins + np.bincount(actions, rewards, 2), pulls + np.bincount(actions, None, 2)
        parts.append((actions, rewards, np.where(actions, second, 1 - second), [second] * batch))
    actions, rewards, propensities, seconds = map(np.concatenate, zip(*parts, strict=True))
    logged = rates[0] + seconds.mean() * (rates[1] - rates[0])
    return Case(log_of(actions, rewards, propensities), [1], rates[1], logged)


def ramped_launch(rng, gain):
    """The new action goes from 1% to half of the traffic, while every rate triples."""
    chances, rates = np.repeat([0.01, 0.05, 0.2, 0.5], 2000), np.linspace(0.05, 0.15, 8000)
    actions = 1 * (rng.random(8000) < chances)
    rewards = rng.random(8000) < rates + gain * actions
    log = log_of(actions, rewards, np.where(actions, chances, 1 - chances))
    return Case(log, [1], 0.1 + gain, 0.1 + gain * chances.mean())


def confident_ranker(rng, gain, **settings):
    """The logger all but never shows the second action to the people who click most."""
    taste = rng.normal(size=5000)
    chances, rates = 1 / (1 + np.exp(2 * taste)), np.where(taste > 0, 0.3, 0.1)
    actions = 1 * (rng.random(5000) < chances)
    rewards = rng.random(5000) < rates + gain * actions
    log = log_of(actions, rewards, np.where(actions, chances, 1 - chances))
    return Case(log, [1], 0.2 + gain, 0.2 + gain / 2, settings)


def clipped_ranker(rng, gain):
    return confident_ranker(rng, gain, clip=3)


def forty_shops(rng, gain):
    return users_in_one_action(rng, gain, rng.integers(20, 200, 40), "shop")


def whales(rng, gain):
    """Payments have a mean, but no variance."""
    return payments(rng, gain, 1 + rng.pareto(1.8, 5000), 1.8 / 0.8)


def users_with_tastes(rng, gain):
    """Each row is randomised, but each user likes one action more, and some come very often."""
    users = rng.permutation(
        np.repeat(np.arange(300), np.ceil(rng.lognormal(2, 1, 300)).astype(int))
    )
    actions, rates = rng.integers(2, size=len(users)), rng.beta(1, 4, (300, 2))
    rates[:, 1] += gain * (1 - rates[:, 1]) / 0.8
    rewards = rng.random(len(users)) < rates[users, actions]
    log = log_of(actions, rewards, 0.5, user_id=np.char.add("u", users.astype(str)))
    return Case(log, [1], 0.2 + gain, 0.2 + gain / 2)


def replayed(rng, gain, rate=0.2, agent="thompson"):
    case = clicks(rng, 2000, (0.5, 0.5), rate, 1, gain)
    return case._replace(policies=[agent], truth=np.nan if gain else rate)


def replayed_rare_failures(rng, gain):
    return replayed(rng, gain, 0.997)


class FirstImpression:
    """Keeps for good the first action that pays it."""

    def reset(self, problem, rng):
        self.rng, self.kept = rng, None

    def act(self, observation):
        return self.rng.integers(2) if self.kept is None else self.kept

    def update(self, observation, action, reward, next_observation):
        self.kept = action if reward and self.kept is None else self.kept


def replayed_lock_in(rng, gain):
    """The agent ends on each action as often as the logger takes it, so they earn the same."""
    case = clicks(rng, 2500, (0.4, 0.6), 0.4, 1, 0.2)
    return case._replace(policies=[FirstImpression()], truth=np.nan)


class Rates(NamedTuple):
    verdicts: float
    """The share of logs in which any policy is called better or worse."""
    right: float
    """The share in which the first policy gets the true one of these verdicts."""
    shown: float
    covered: float
    """Among the ranges shown: the least share over estimators, for values and for differences."""
    impossible: float
    width: float
    doubted: float


def measure(world, gain, logs, seed=0):
    rng, rows, flags = np.random.default_rng(seed), [], []
    for number in range(logs):
        case = world(rng, gain)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            found = evaluate(case.log, case.policies, seed=number, **case.settings or {})
        values, gaps = (
            each.query("estimator != 'dm'") for each in (found.summary, found.differences)
        )
        truths = np.repeat(case.truth, len(values) // np.size(case.truth))
        leading = gaps.drop_duplicates("policy")["verdict"]
        true = "better" if np.isnan(truths[0]) or truths[0] > case.logged else "worse"
        least, most = 0, max(case.log["reward"].max(), 1)
        ends = np.array([*values["low"], *values["high"], values["value"].iloc[0]])
        flags.append(
            (
                leading.isin(["better", "worse"]).any(),
                leading.iloc[0] == true,
                ((ends < least) | (ends > most)).any(),
                bool(getattr(found, "doubts", ())),
            )
        )
        for kind, table, truth in (("value", values, truths), ("gap", gaps, truths - case.logged)):
            rows += zip(kind + table["estimator"], table["low"], table["high"], truth, strict=True)
    ranges = pd.DataFrame(rows, columns=["name", "low", "high", "truth"])
    first = ranges[ranges["name"] == ranges["name"][0]]
    known = ranges.dropna()
    hits = known["truth"].between(known["low"], known["high"]).groupby(known["name"]).mean()
    verdicts, right, impossible, doubted = np.mean(flags, axis=0)
    width = (first["high"] - first["low"]).mean()
    return Rates(
        verdicts, right, first["low"].notna().mean(), hits.min(), impossible, width, doubted
    )
