"""The rl2 study passes on our agents, and fails on a broken one."""

import pytest

import agents
from bandit_gym.race.execute.executors import local_executor
from bandit_gym.studies.claims import Estimate
from bandit_gym.studies.lab import Lab
from bandit_gym.studies.rl2 import agreement


def conduct():
    with local_executor(1) as executor:
        return Lab("rl2", 0, executor, small=True).conduct()


def test_random_and_thompson_agree_with_the_paper():
    findings = conduct()
    assert [claim.holds for claim in findings.claims] == [True, True]
    totals = findings.numbers.set_index(["panel", "x", "series"])["value"]
    assert totals["100 pulls", 10, "RL², published"] == 83.5
    assert totals["100 pulls", 50, "gittins"] > totals["100 pulls", 50, "thompson"]


def test_a_thompson_that_is_too_sure_of_itself_fails(monkeypatch):
    def count_twice(self, observation, action, reward, next_observation):
        self.posterior.observe(action, reward)
        self.posterior.observe(action, reward)

    monkeypatch.setattr(agents.Thompson, "update", count_twice)
    (failed,) = [claim for claim in conduct().claims if not claim.holds]
    assert failed.text.startswith("thompson")


def test_the_papers_own_error_remains_however_many_runs_we_play():
    ours = Estimate(75.0, 15 / 1e4)
    claim = agreement("thompson", ours, runs=10**8, figure=74.0)
    assert claim.holds
    assert claim.error == pytest.approx(15 / 1000**0.5, rel=1e-4)
