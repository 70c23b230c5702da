"""The fast agents against the textbook's in `agents/`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, build, race

import agents
from bandit_gym import compiled

FILES = {"ae": "action_elimination"}
TASKS = {
    "gaussian": ("Bandit-Gaussian-v0", {"means": [0, 0.6, 1, 1.2, -2], "sigma": 0.7}),
    "coins with ties": ("Bandit-Bernoulli-v0", {"means": [0.05, 0.5, 0.9, 0.9]}),
}
RATINGS = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (300, 3)), columns=[*"abc"])


def assert_same_pulls(text, env, env_kwargs, horizon):
    name, bracket, arguments = text.partition("(")
    plain = f"{ROOT}/agents/{FILES.get(name, name)}.py{bracket}{arguments}"
    settings = {"env_kwargs": env_kwargs, "horizon": horizon, "runs": 3, "compile": False}
    pulls = race(env, [text, plain], record=True, **settings).actions
    np.testing.assert_allclose(pulls[text], pulls[plain], rtol=0, atol=1e-12)


@pytest.mark.parametrize("task", ["gaussian", "coins with ties"])
@pytest.mark.parametrize(
    "text", ["ucb", "ucb(delta=0.1)", "etc", "etc(m=2)", "ae", "ae(delta=0.1)", "elimination"]
)
def test_the_fast_agent_pulls_as_the_plain_one(text, task):
    assert_same_pulls(text, *TASKS[task], horizon=1500)


def test_thompson_pulls_as_the_plain_one_while_it_draws_every_arm():
    assert_same_pulls("thompson", *TASKS["gaussian"], horizon=500)
    assert_same_pulls("thompson", *TASKS["coins with ties"], horizon=128)
    table = {"data": RATINGS, "feedback": "bandit"}
    assert_same_pulls("thompson", "Bandit-Table-v0", table, horizon=128)


@pytest.mark.parametrize("text", ["hedge", "hedge(eta=2)"])
@pytest.mark.parametrize("mixture", [False, True])
def test_hedge_plays_as_the_plain_one(text, mixture):
    table = {"data": RATINGS, "mixture": mixture}
    assert_same_pulls(text, "Bandit-Table-v0", table, horizon=300)


@pytest.mark.parametrize("horizon", [2 * side**3 + extra for side in (3, 10) for extra in (0, 1)])
def test_etc_rounds_m_alike_at_a_cube(horizon):
    assert_same_pulls("etc", "Bandit-TwoArm-v0", {}, horizon)


@pytest.mark.long
def test_thompson_has_the_plain_ones_regret_once_it_skips_draws():
    @compiled
    class Plain(agents.Thompson):
        pass

    both = {"fast": "thompson", "plain": Plain()}
    means = {"means": np.linspace(0.1, 0.6, 20)}
    runs = race("Bandit-Bernoulli-v0", both, env_kwargs=means, horizon=1500, runs=2000).runs
    fast, plain = (runs[runs["agent"] == label]["cumulative_regret"] for label in both)
    assert not np.array_equal(fast, plain)
    assert stats.ttest_rel(fast, plain).pvalue > 1e-4


def test_the_folder_exports_each_files_class_and_none_has_a_base():
    classes = [type(build(str(file))) for file in (ROOT / "agents").glob("[a-z]*.py")]
    assert sorted(each.__name__ for each in classes) == sorted(agents.__all__)
    assert {getattr(agents, name).__bases__ for name in agents.__all__} == {(object,)}
