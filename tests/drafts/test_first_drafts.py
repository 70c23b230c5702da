"""Classes that were written with no thought of Numba compile, and pull as they do in Python."""

import inspect

import numpy as np
import pytest
from drafts import first_agents, first_tasks, later_drafts
from support import race

from bandit_gym import CompileWarning
from bandit_gym.checkup.compiling import slowest_line
from bandit_gym.engine.runner import Runner, RunSpec
from bandit_gym.race.execute import scheduler
from bandit_gym.race.plan.environment import make_task

BERNOULLI = "Bandit-Bernoulli-v0"
DRAFTS = vars(first_agents) | vars(first_tasks) | vars(later_drafts)
# A draft agent plays a draft task where it can, so that one loop proves both.
PAIRS = {
    "EpsilonGreedy": "RandomWalk",
    "UCBTuned": "Switching",
    "GradientBandit": "Rotting",
    "Exp3": "Boredom",
    "HeapMOSS": "Markov",
    "LinUCB": "Logistic",
    "LinearThompson": "Logistic",
    **dict.fromkeys(["Boltzmann", "Thompson", "BayesUCB", "SlidingWindowUCB"], BERNOULLI),
    **dict.fromkeys(["NonParametricThompson", "SuccessiveElimination"], BERNOULLI),
    **dict.fromkeys(["ExploreThenCommit", "GaussianQuantile"], BERNOULLI),
}


def played(agent, task, compile):
    env = f"{inspect.getfile(DRAFTS[task])}:{task}" if task in DRAFTS else task
    agents = {"draft": DRAFTS[agent]()}
    results = race(env, agents, horizon=600, runs=2, record=True, compile=compile)
    return results.actions["draft"], results.rewards["draft"]


@pytest.mark.parametrize(("agent", "task"), PAIRS.items())
def test_a_first_draft_compiles_to_the_same_pulls(agent, task):
    """A `CompileWarning` is an error in these tests."""
    actions, rewards = played(agent, task, compile=True)
    np.testing.assert_equal((actions, rewards), played(agent, task, compile=False))
    assert len(np.unique(actions)) > 2


def test_the_draft_that_keeps_dicts_is_told_what_to_write():
    message = r"(?s)first_agents.py, line \d+: 'n' is .* dict; .* a list.*if self.n\[arm\] == 0"
    with pytest.warns(CompileWarning, match=message):
        played("IMED", BERNOULLI, compile=True)


def test_the_call_that_compiling_cannot_speed_up_is_named():
    spec = RunSpec("draft", make_task(BERNOULLI, {}, None), first_agents.GaussianQuantile())
    assert "`z = stats.norm.ppf(1 - 1 / self.t)`" in slowest_line(Runner(spec).fresh_run(0))


class Unmarked(first_agents.EpsilonGreedy):
    pass


def test_a_plain_class_in_a_long_race_is_told_once_of_compiling(monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 0)
    monkeypatch.setattr(scheduler, "SLOW_ROUND_SECONDS", 1)
    with pytest.warns(UserWarning, match="plain is taking long .* @compiled") as caught:
        race(BERNOULLI, {"plain": Unmarked(), "again": Unmarked(0.2)}, horizon=50, runs=4)
    assert len(caught) == 1
