import re

import pandas as pd
import pytest
from support import race, row_of

import bandit_gym
from bandit_gym import InputError
from bandit_gym.agents import ETC
from bandit_gym.report.winners import winners_in_words

TWO_ARM = "Bandit-TwoArm-v0"


def test_a_sweep_equals_its_separate_races_and_survives_saving(tmp_path):
    sweep = {"etc.m": [2, 20], "horizon": [50, 100], "env.shuffle": [True]}
    results = race(TWO_ARM, ["etc", "ucb"], sweep=sweep, runs=30, out=tmp_path)
    alone = race(TWO_ARM, ["etc(m=20)"], horizon=100, env_kwargs={"shuffle": True}, runs=30)
    rows = results.runs[(results.runs["etc.m"] == 20) & (results.runs["horizon"] == 100)]
    assert list(rows["total_reward"]) == list(alone.runs["total_reward"])
    assert list(results.summary["horizon"]) == [50] * 3 + [100] * 3
    assert results.summary["etc.m"].isna().sum() == 2
    assert list(results.standings["behind_leader"][[0, 3]]) == [0, 0]
    loaded = bandit_gym.load(tmp_path)
    for name in ("summary", "curves", "winners", "standings"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(results, name))
    assert len(list((tmp_path / "tensorboard").iterdir())) == 6
    assert [axes.get_xlabel() for axes in results.plot().axes] == list(sweep)


def test_the_winner_plays_again_on_fresh_seeds():
    results = race(TWO_ARM, ["etc"], sweep={"etc.m": [1, 10, 45]}, horizon=100, runs=50)
    (winner,) = results.winners.to_dict("records")
    again = race(TWO_ARM, [ETC(m=winner["etc.m"])], horizon=100, runs=50, seed=winner["seed"])
    assert winner["seed"] != 0
    assert winner["in_sweep"] == results.summary["cumulative_regret"].min()
    assert winner["total_reward"] == row_of(again, "ETC").total_reward


@pytest.mark.parametrize(
    ("values", "edges"), [([400, 30, 300], ["smallest"]), ([2, 1], ["largest"]), ([1, 400, 30], [])]
)
def test_a_winner_at_the_edge_of_its_grid_asks_for_a_wider_one(values, edges):
    results = race(TWO_ARM, ["etc"], sweep={"etc.m": values, "horizon": [1000, 2000]}, runs=500)
    paragraphs = winners_in_words(results)
    assert [re.findall(r"Its \S+ is the (\w+) that was", each) for each in paragraphs] == [
        edges
    ] * 2


def test_differences_are_paired():
    results = race(TWO_ARM, {"a": "ucb", "twin": "ucb", "b": "random"}, horizon=200, runs=40)
    table = results.standings.set_index("agent")
    finals = results.runs.pivot(index="run", columns="agent", values="cumulative_regret")
    assert list(table["distinguishable"]) == [False, False, True]
    assert table.loc["twin", "margin"] == 0
    assert table.loc["b", "margin"] == pytest.approx(
        2.0227 * (finals["b"] - finals["a"]).sem(), rel=1e-4
    )
    assert list(table.loc["b", ["median", "p95"]]) == pytest.approx(
        list(finals["b"].quantile([0.5, 0.95]))
    )


@pytest.mark.parametrize(
    ("agent", "sweep", "message"),
    [
        ("etc(m=3)", {"etc.m": [1]}, "would replace the m"),
        ("doubling(etc(3))", {"etc.m": [1]}, "would replace the m"),
        ("ucb", {"etc.m": [1]}, "fits no agent"),
        ("etc", {"etc.n": [1]}, "no argument 'n'"),
        ("etc", {"m": [1]}, "AGENT.ARGUMENT"),
        ("etc", {"etc.m": 5}, "a list of values"),
        ("etc", {"etc.m": [5, 5]}, "twice"),
        ("etc", {"etc.m": range(1, 101), "etc.sigma": range(100)}, "the limit is 2,000"),
    ],
)
def test_a_bad_sweep_is_refused(agent, sweep, message):
    with pytest.raises(InputError, match=message):
        race(TWO_ARM, [agent], sweep=sweep)
