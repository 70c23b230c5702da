import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from support import AB_TABLE, race, row_of

import bandit_gym
from bandit_gym import InputError, agents
from bandit_gym.agents import ETC, UCB
from bandit_gym.race.execute.brief import executor_for
from bandit_gym.race.plan.race import plan_race

TWO_ARM = "Bandit-TwoArm-v0"


def test_the_tables_have_their_columns_and_agree_with_each_other():
    results = race(TWO_ARM, ["random", "ucb"], horizon=1500, runs=600, record=True)
    assert {
        name: " ".join(getattr(results, name)) for name in ("summary", "runs", "curves", "arms")
    } == {
        "summary": "agent runs cumulative_regret cumulative_regret_se total_reward"
        " total_reward_se best_arm_share bound seconds",
        "runs": "agent run cumulative_regret total_reward",
        "curves": "agent round cumulative_regret cumulative_regret_se",
        "arms": "agent arm name pulls",
    }
    assert list(results.summary["agent"]) == ["ucb", "random"]
    actions, row = results.actions["ucb"], row_of(results, "ucb")
    curve = results.curves[results.curves["agent"] == "ucb"]
    regrets = pd.DataFrame(0.5 * actions.cumsum(axis=1)[:, curve["round"] - 1])
    assert (len(curve), curve["round"].iloc[-1]) == (1000, 1500)
    np.testing.assert_allclose(curve["cumulative_regret"], regrets.mean())
    np.testing.assert_allclose(curve["cumulative_regret_se"], regrets.sem(), atol=1e-12)
    totals = pd.Series(results.rewards["ucb"].sum(axis=1))
    assert (row.total_reward, row.total_reward_se) == pytest.approx((totals.mean(), totals.sem()))
    assert row.best_arm_share == pytest.approx(1 - actions.mean())
    assert results.arms["pulls"].iloc[-1] == pytest.approx(actions.sum(axis=1).mean())
    assert np.isnan(row_of(results, "random").bound)


def test_numbers_depend_on_neither_the_jobs_nor_the_other_agents():
    alone = race(TWO_ARM, ["thompson"], runs=700, horizon=300)
    crowd = race(TWO_ARM, [UCB(), "thompson"], runs=700, horizon=300, jobs=2)
    for name in ("runs", "curves", "progress", "arms"):
        among = getattr(crowd, name).query("agent == 'thompson'").reset_index(drop=True)
        pd.testing.assert_frame_equal(among, getattr(alone, name), check_exact=True)


def test_it_leaves_no_file_and_changes_no_agent_or_global_generator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agent, states = ETC(m=3), (random.getstate(), np.random.get_state())  # noqa: NPY002
    results = race(TWO_ARM, {"mine": agent, "theirs": "etc(m=3)"}, runs=5)
    np.testing.assert_equal((random.getstate(), np.random.get_state()), states)  # noqa: NPY002
    assert results.summary["total_reward"].nunique() == 1
    assert vars(agent) == vars(ETC(m=3))
    assert not list(tmp_path.iterdir())


def test_pulls_are_counted_under_the_arms_names_when_they_are_shuffled():
    arms = race(
        "Bandit-Data-v0",
        ["thompson"],
        env_kwargs={"data": AB_TABLE, "shuffle": True},
        runs=20,
        compile=False,
    ).arms
    assert list(arms["name"]) == ["old", "new", "bold"]
    assert arms["pulls"][1] > 800


def test_memory_does_not_grow_with_runs_times_horizon():
    def peak(runs, horizon):
        tracemalloc.start()
        race(TWO_ARM, ["ucb"], runs=runs, horizon=horizon)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2, 10)
    assert peak(1000, 20_000) < 1.5 * peak(250, 2000)


def test_one_run_has_no_standard_error():
    assert race(TWO_ARM, "ucb", runs=1).summary["cumulative_regret_se"].isna().all()


@pytest.mark.parametrize(
    ("agents", "settings", "message"),
    [
        ([], {}, "no agents"),
        (["ucb"], {"runs": {"ubc": 5}}, "'ubc', which is no agent's label; did you mean 'ucb'"),
        (["ucb"], {"runs": {"ucb": 0}}, "runs of 'ucb' must be a whole number"),
        ([UCB(), UCB(delta=0.1)], {}, "two agents have the label 'UCB'"),
        ([object()], {}, "lacks reset, act, update"),
        (["ucb"], {"runs": 10**6, "record": True}, "the limit is"),
        (["ucb"], {"seed": -1}, "seed must be"),
        (["ucb"], {"horizon": 5, "env_kwargs": {"horizon": 6}}, "given twice"),
    ],
)
def test_bad_settings_are_refused(agents, settings, message):
    with pytest.raises(InputError, match=message):
        bandit_gym.compare(TWO_ARM, agents, **settings)


@pytest.mark.parametrize(
    ("name", "arms", "best", "average"),
    [
        ("caption_509-round2_summary_RoundRobin.csv", 27, 0.488636, 0.311512),
        ("caption_559_summary_RandomSamping.csv", 138, 0.277412, 0.139500),
        ("caption_691_summary_KLUCB.csv", 3660, 0.565042, 0.108555),
        ("headline-experiment-impressions.csv", 4, 40 / 3756, 0.0079485),
    ],
)
@pytest.mark.filterwarnings("ignore::bandit_gym.DataWarning")
def test_random_play_on_real_tables(real_data, name, arms, best, average):
    table = {"data": real_data / name, "means": "observed"}
    results = race("Bandit-Data-v0", ["random"], env_kwargs=table, runs=30)
    row, horizon = row_of(results, "random"), results.experiment["horizon"]
    assert len(results.arms) == arms
    assert abs(row.cumulative_regret - horizon * (best - average)) < 4 * row.cumulative_regret_se
    assert abs(row.total_reward - horizon * average) < 4 * row.total_reward_se


class Hoarder:
    """Would learn across runs, if it could."""

    def __init__(self):
        self.rounds = 0

    def reset(self, problem, rng): ...
    def act(self, observation):
        return int(self.rounds < 10)

    def update(self, observation, action, reward, next_observation):
        self.rounds += 1


def test_no_run_gains_from_another():
    assert list(race(TWO_ARM, [Hoarder()], horizon=20, runs=3).runs["cumulative_regret"]) == [5] * 3


def test_a_subclass_with_another_rule_does_not_inherit_the_bound():
    class Reckless(UCB):
        def bonus(self, pulls):
            return 0.0

    class Renamed(UCB): ...

    results = race(TWO_ARM, [Reckless(), Renamed()], horizon=20, runs=2)
    assert np.isnan(row_of(results, "Reckless").bound)
    assert row_of(results, "Renamed").bound > 0


def test_a_brief_race_whose_loops_are_cached_starts_no_worker(monkeypatch, tmp_path):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)

    def size(agent="ucb", jobs=None, runs=5):
        return executor_for(plan_race("Bandit-TwoArm-v0", [agent], runs=runs), jobs).size

    race("Bandit-TwoArm-v0", ["ucb"], runs=1)
    assert [size(), size(jobs=2), size(runs=10**5), size(agents.UCB())] == [1, 2, 2, 2]
    monkeypatch.setenv("BANDIT_GYM_CACHE", str(tmp_path))
    assert size() == 2
