from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import race

import bandit_gym
from bandit_gym.errors import InputError

SETTINGS = {"horizon": 30, "compile": False, "runs": {"*": 12, "ucb": 9}}


@pytest.fixture(scope="module")
def swept():
    sweep = {"etc.m": [1, 3], "env.gap": [0.2, 0.5]}
    return race("Bandit-TwoArm-v0", ["etc", "ucb"], sweep=sweep, **SETTINGS)


@pytest.mark.parametrize("measure", [None, "total_reward"])
def test_a_difference_is_students_over_the_shared_runs(measure, tmp_path):
    race("Bandit-TwoArm-v0", ["random", "ucb"], out=tmp_path, **SETTINGS)
    results = bandit_gym.load(tmp_path)
    finals = results.runs.pivot(index="run", columns="agent")[measure or "cumulative_regret"][:9]
    found = results.difference("random", "ucb", measure)
    assert found.mean == pytest.approx((finals["random"] - finals["ucb"]).mean())
    interval = stats.ttest_rel(finals["random"], finals["ucb"]).confidence_interval()
    assert (found.low, found.high, found.runs) == pytest.approx((*interval, 9))


def test_a_sweeps_setting_is_named_or_picked_by_its_values(swept, tmp_path):
    alone = race("Bandit-TwoArm-v0", ["etc(m=3)", "ucb"], env_kwargs={"gap": 0.5}, **SETTINGS)
    wanted = alone.difference("etc(m=3)", "ucb")
    swept.save(tmp_path)
    for results in swept, bandit_gym.load(tmp_path):
        assert results.difference("etc [m=3, env.gap=0.5]", "ucb [env.gap=0.5]") == wanted
        assert results.difference("etc [m=3]", "ucb", at={"env.gap": 0.5}) == wanted
        assert results.difference("etc", "ucb", at={"env.gap": 0.5, "etc.m": 3}) == wanted


@pytest.mark.parametrize(
    ("first", "at", "message"),
    [
        ("etc", {"env.gap": 0.5}, "fits 2 settings"),
        ("ect", None, "did you mean 'etc'"),
        ("etc", {"gap": 0.5}, "is not swept"),
        ("etc", {"env.gap": 0.3}, "not 0.3"),
    ],
)
def test_a_name_that_fits_no_single_setting_is_refused(swept, first, at, message):
    with pytest.raises(InputError, match=message):
        swept.difference(first, "ucb", at=at)


def test_a_table_in_doubt_gives_no_interval(swept):
    agents = [each | {"doubts": ["It is odd."]} for each in swept.experiment["agents"]]
    doubted = replace(swept, experiment=swept.experiment | {"agents": agents})
    found = doubted.difference("etc [m=3]", "ucb", at={"env.gap": 0.5})
    assert np.isnan([found.low, found.high]).all()
