"""The default agents, `all`, and each agent's number of runs."""

import shlex

import pytest
from support import ENV_IDS, arguments_for, needs_rl, race

import bandit_gym
from bandit_gym.errors import InputError
from bandit_gym.race.plan.race import plan_race
from bandit_gym.report.command import command_for

TWO_ARM, LEARNERS = "Bandit-TwoArm-v0", {"ppo", "a2c", "dqn"}
TINY = {"horizon": 8, "compile": False}


def runs_in(*arguments, **settings):
    return {entry.label: entry.runs for entry in plan_race(*arguments, **settings).entries}


@needs_rl
def test_the_default_race_has_the_classics_and_the_learners_with_equal_runs():
    runs = runs_in(TWO_ARM)
    assert {"ucb", "etc", "ae", "elimination", "thompson", *LEARNERS} <= runs.keys()
    assert set(runs.values()) == {1000}
    assert runs.keys() - runs_in(TWO_ARM, horizon=10_001).keys() == LEARNERS
    assert "hedge" in runs_in("Bandit-Experts-v0")
    assert {"linucb", "lin-thompson"} <= runs_in("Bandit-Linear-v0").keys()


@needs_rl
@pytest.mark.parametrize("env", ENV_IDS)
def test_a_default_race_is_small_and_its_learners_have_no_hidden_layer(env):
    entries = plan_race(env, env_kwargs=arguments_for(env)).entries
    assert 2 <= len(entries) <= 11
    for entry in (each for each in entries if each.label in LEARNERS):
        assert entry.agent.settings(entry.task.problem)["policy_kwargs"]["net_arch"] == []


def test_all_is_every_agent_that_can_play(command):
    everyone = runs_in(TWO_ARM, "all", horizon=8).keys()
    assert {"moss", "kl-ucb", "top-two"} | runs_in(TWO_ARM, horizon=8).keys() <= everyone
    assert not {"hedge", "exp3", "doubling", "meta"} & everyone
    assert runs_in(TWO_ARM, ["ucb", "all", "etc(m=2)"], horizon=8).keys() == {*everyone, "etc(m=2)"}
    sure = runs_in(TWO_ARM, "all", goal="best-arm", delta=0.1)
    assert ("ttts" in sure, "greedy" in sure) == (True, False)
    words = "train --agents all --horizon 8 --runs 2 --jobs 1 --no-compile --out all"
    assert command(*words.split())[0] == 0
    assert set(bandit_gym.load("all").summary["agent"]) == everyone


def test_runs_by_label_leave_the_others_their_default():
    assert runs_in(TWO_ARM, ["ucb", "etc"], runs={"etc": 20}) == {"ucb": 1000, "etc": 20}
    assert runs_in(TWO_ARM, ["ucb", "etc"], runs={"etc": 20, "*": 5}) == {"ucb": 5, "etc": 20}


def test_runs_by_label_are_stored_replayed_and_extended(command):
    def played(folder):
        return bandit_gym.load(folder).runs.groupby("agent").size().to_dict()

    agents = ["ucb", "etc(m=2)"]
    first = race(TWO_ARM, agents, runs={"*": 6, "etc(m=2)": 3}, out="first", **TINY)
    replay = command_for(bandit_gym.load("first").experiment)
    assert "--runs 6 'etc(m=2)=3'" in replay
    words = [*shlex.split(replay)[1:], "--jobs", "1", "--out", "again"]
    assert command(*words)[0] == 0
    assert bandit_gym.load("again").runs.equals(first.runs)
    assert command(*words, "--runs", "etc(m=2)=9")[0] == 0
    assert played("again") == {"ucb": 6, "etc(m=2)": 9}
    assert "write N or LABEL=N" in command(*words, "--runs", "ucb")[2]
    with pytest.raises(InputError, match="it has 6 runs of 'ucb', not 5"):
        race(TWO_ARM, agents, runs={"*": 6, "ucb": 5}, out="first", **TINY)
