"""The Open Bandit Dataset's values, which obp 0.5.7 gives too, and simulated ones."""

import math

import numpy as np
import pandas as pd
import pytest
from support import ready

from bandit_gym import DataWarning, InputError, evaluate
from bandit_gym.data.forms.decision_log import read_log
from bandit_gym.inference.estimates import mean_of
from bandit_gym.off_policy.estimating import of_target
from bandit_gym.off_policy.replay import Replay
from bandit_gym.off_policy.reward_models import CrossFit
from bandit_gym.off_policy.targets import constant

pytestmark = pytest.mark.filterwarnings("ignore::bandit_gym.errors.DataWarning")


def per_thousand(found, column="value"):
    return (1000 * found.summary.set_index("estimator")[column]).to_dict()


@pytest.mark.parametrize(
    ("log", "target", "values", "error", "rows"),
    [
        ("random", "uniform", (3.8, 3.8, 3.796357, 3.767214), 0.616044, 10000),
        ("random", "bts-shares", (5.035367, 5.253072, 4.141235, 5.088987), 1.281496, 2638.87),
        ("random", "fixed", (24, 25.862069, 8.961546, 23.919528), 13.781692, 116),
        ("bts", "uniform", (2.359640, 2.333714, 4.188475, 2.479876), 0.893040, 340.38),
    ],
)
def test_the_open_bandit_table(real_data, log, target, values, error, rows):
    bts = pd.read_csv(real_data / "obd_bts.csv")
    targets = {
        "uniform": "uniform",
        "bts-shares": pd.crosstab(bts["position"], bts["item_id"], normalize="index"),
        "fixed": lambda row: {1: 49, 2: 61, 3: 39}[row["position"]],
    }
    found = evaluate(real_data / f"obd_{log}.csv", [targets[target]])
    expected = dict(zip(("ips", "snips", "dm", "dr"), values, strict=True))
    assert per_thousand(found) == pytest.approx(expected, abs=5e-7)
    assert per_thousand(found, "se")["dr"] == pytest.approx(error, abs=5e-7)
    assert found.summary["effective_rows"][0] == pytest.approx(rows, abs=0.005)
    assert 1000 * found.logged == pytest.approx({"random": 3.8, "bts": 4.2}[log])


def test_seven_clicks_give_no_verdict(real_data):
    found = evaluate(real_data / "obd_bts.csv", ["uniform"])
    errors = per_thousand(found, "se")
    assert (errors["ips"], errors["snips"]) == pytest.approx((0.871022, 0.868968), abs=5e-7)
    assert math.isnan(errors["dm"])
    assert found.summary["effective_rewards"][0] == pytest.approx(7.334285, abs=5e-7)
    assert found.differences["low"][0] < 0 < found.differences["high"][0]
    assert set(found.differences["verdict"]) == {"cannot tell"}


def test_no_item_gets_an_impossible_rate(real_data):
    summary = evaluate(real_data / "obd_bts.csv", range(80)).summary.query("estimator == 'dr'")
    assert summary["value"].min() == summary["low"].min() == 0


def test_clipping(real_data):
    with pytest.warns(DataWarning, match="clip=10 pulls"):
        found = evaluate(real_data / "obd_bts.csv", ["uniform"], clip=10)
    expected = {"ips": 2.359640, "dr": 3.493216, "snips": 2.333714, "dm": 4.188475}
    assert per_thousand(found) == pytest.approx(expected, abs=5e-7)
    assert per_thousand(found, "se")["dr"] == pytest.approx(0.871327, abs=5e-7)


def test_the_rounds_that_replay_keeps(real_data, capsys):
    assert evaluate(real_data / "obd_random.csv", ["thompson"], context=False).replay_rounds == 125
    assert "keep about 125 rounds" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"keep about 0\.45 rounds"):
        evaluate(real_data / "obd_bts.csv", ["thompson"])
    both = evaluate(real_data / "obd_bts.csv", ["uniform", "thompson"])
    assert both.replay_rounds == pytest.approx(0.45)
    assert list(both.summary["value"].isna()) == [False] * 4 + [True]


def simulated(rng, rows, shares, rates):
    actions = rng.choice(len(shares), rows, p=shares)
    rewards = 1.0 * (rng.random(rows) < rates[actions])
    return pd.DataFrame({"action": actions, "reward": rewards, "propensity": shares[actions]})


@pytest.mark.long
@pytest.mark.parametrize(
    ("factor", "covered", "error", "rewards"), [(1, 0.876, 0.015, 12), (50, 0.94, 0.011, 469)]
)
def test_coverage_with_the_bts_shares(real_data, factor, covered, error, rewards):
    shares = np.bincount(pd.read_csv(real_data / "obd_bts.csv")["item_id"]) / 10_000
    rng, rates = np.random.default_rng(0), factor * np.linspace(0.001, 0.007, 80)
    hits, sizes = [], []
    for _ in range(300):
        log = read_log(simulated(rng, 10_000, shares, rates), actions=80)
        found = of_target("", constant(np.full(80, 1 / 80), log), log, CrossFit(log, None), None)
        value, se, _ = found.mean("dr", log)
        hits.append(abs(value - rates.mean()) <= 1.96 * se)
        sizes.append(found.support.effective_rewards)
    ours = mean_of(hits)
    assert ours.value == pytest.approx(covered, abs=3 * math.hypot(error, ours.error))
    assert np.mean(sizes) == pytest.approx(rewards, rel=0.07)


RATES, SHARES = np.array([0.6, 0.4]), np.array([0.2, 0.8])


def assert_earns(totals, reference):
    ours = mean_of(totals)
    assert ours.value == pytest.approx(reference, abs=3 * math.hypot(0.2, ours.error))


@pytest.mark.long
@pytest.mark.parametrize(
    ("context", "rate", "logs", "reference"), [(False, 0.2, 200, 55.7), ("index", 1, 40, 51.7)]
)
def test_thompson_replayed(context, rate, logs, reference):
    """Without rejection, an agent that is asked on every row is drawn to the logger's arm."""
    rng, totals, agent = np.random.default_rng(0), [], ready("thompson", n_arms=2)
    for seed in range(logs):
        log = read_log(simulated(rng, 1000, SHARES, RATES).reset_index(), context=context)
        kept = Replay(log, np.arange(1000), rate, 100, seed).kept_rows("thompson", agent)
        assert len(kept) == 100
        totals.append(log.rewards[kept].sum())
    assert_earns(totals, reference)


def test_thompson_live():
    rng, totals = np.random.default_rng(0), np.zeros(200)
    for run in range(len(totals)):
        agent = ready("thompson", run, n_arms=2, reward_range=(0, 1))
        for _ in range(100):
            reward = float(rng.random() < RATES[arm := agent.act(0)])
            agent.update(0, arm, reward, 0)
            totals[run] += reward
    assert_earns(totals, 55.8)
