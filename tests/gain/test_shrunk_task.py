"""What `Bandit-Data-v0` pays and tells agents, for each kind of table and of means."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import AB_TABLE, make, race

from bandit_gym import DataWarning, InputError, Problem
from bandit_gym.tasks.resampled import Data

MOMENTS = pd.DataFrame(
    {"arm": ["a", "b", "c"], "trials": [101, 201, 101], "mean": [1, 3, 9], "variance": [0, 16, 100]}
)
DEVIATIONS = {"a": np.sqrt(33), "b": np.sqrt(33), "c": 10}  # the pooled variance is 33
ORDERS = [0.0] * 380 + list(range(1, 20)) + [200]
REVENUE = pd.DataFrame({"arm": ["a"] * 400 + ["b"] * 400, "revenue": ORDERS + [9.0] * 400})


def worlds(task, count):
    return np.array([task.draw_means(world) for world in range(count)])


def rewards(task, name, count):
    arm = [task.names[place] for place in task.order].index(name)
    return task.means[arm], [task.pull(arm)[0] for _ in range(count)]


def test_shrunk_rates_are_drawn_anew_hidden_and_really_paid():
    task = Data(AB_TABLE, "shrunk")
    drawn = worlds(task, 1000)
    assert (abs(drawn.mean(axis=0) - task.model.shrunk_means) < 4 * stats.sem(drawn)).all()
    assert len(np.unique(drawn[:, 0])) == 1000
    task.start(1)
    assert task.problem == Problem(n_arms=3, horizon=1000, reward_range=(0, 1))
    rate, paid = rewards(task, "new", 10_000)
    assert stats.binomtest(int(sum(paid)), 10_000, rate).pvalue > 1e-4


@pytest.mark.parametrize("means", ["observed", "posterior", "shrunk"])
def test_a_table_of_means_pays_each_arms_own_variance_or_the_pooled_one(means):
    task = Data(MOMENTS, means, shuffle=True)
    assert (task.problem, task.has_theorems) == (Problem(n_arms=3, horizon=403, sigma=10), True)
    last_arms = set()
    for seed in range(8):
        task.start(seed)
        last_arms.add(task.order[-1])
        for name, deviation in DEVIATIONS.items():
            mean, paid = rewards(task, name, 400)
            assert stats.kstest(paid, stats.norm(mean, deviation).cdf).pvalue > 1e-4
    assert len(last_arms) > 1


def test_a_table_of_means_is_taken_as_true_or_drawn_from_a_flat_prior():
    assert worlds(Data(MOMENTS, "observed"), 2).tolist() == [[1, 3, 9]] * 2
    drawn = worlds(Data(MOMENTS, "posterior"), 1000)[:, 2]
    assert stats.kstest(drawn, stats.norm(9, 10 / np.sqrt(101)).cdf).pvalue > 1e-4


@pytest.mark.parametrize("means", ["observed", "posterior", "shrunk"])
def test_revenue_has_its_own_deviation_and_only_the_bounds_that_hold(means):
    problem = Data(REVENUE, means).problem
    assert problem.sigma == pytest.approx(np.std(ORDERS, ddof=1))
    assert problem.reward_range == (0, 200)
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        settings = {"env_kwargs": {"data": REVENUE, "means": means}, "runs": 2, "compile": False}
        bound = race("Bandit-Data-v0", ["ucb"], **settings).summary["bound"].item()
    assert np.isnan(bound)


@pytest.mark.parametrize("means", ["observed", "posterior"])
@pytest.mark.parametrize(
    "data", [AB_TABLE.assign(conversions=[40, 43, 10]), MOMENTS.assign(mean=[1, 8, 9])]
)
def test_a_table_that_cannot_tell_its_arms_apart_points_to_shrunk_means(data, means):
    with pytest.warns(DataWarning, match="cannot tell its best arm.*means='shrunk'"):
        Data(data, means)
    with warnings.catch_warnings(action="error"):
        Data(data, "shrunk", plan=data.iloc[:, 1].tolist())
        Data(AB_TABLE, means, plan=[2, 2, 1])
        Data(MOMENTS, means, plan=[1, 2, 1])


def log(arms, rewards):
    return pd.DataFrame({"arm": list(arms), "reward": rewards})


VOTES = {"caption": list("abc"), "unfunny": [30, 20, 33], "somewhat_funny": [3, 13, 0], "funny": 0}
LISTED = {
    "one arm": AB_TABLE[:1],
    "one arm of amounts": log("aaa", [1.5, 2, 7]),
    "no successes": AB_TABLE.assign(conversions=0),
    "one reward": log("aabb", [5] * 4),
    "one reward an arm": log("aaabbb", [0.1] * 3 + [0.7] * 3),
    "one pull an arm": pd.DataFrame(VOTES | {"unfunny": [1, 0, 1], "somewhat_funny": [0, 1, 0]}),
    "votes": pd.DataFrame(VOTES),
    "revenue": REVENUE,
    "no sales": log("ab" * 400, np.column_stack([ORDERS, [0] * 400]).ravel()),
    "far from 0": log("ab" * 20, 1e9 + np.arange(40) % 7),
}


@pytest.mark.parametrize("better", ["higher", "lower"])
@pytest.mark.parametrize("name", LISTED)
def test_shrunk_means_are_exactly_what_the_tables_own_rewards_pay(name, better):
    task, observed = (
        Data(LISTED[name], means, shuffle=True, better=better) for means in ("shrunk", "observed")
    )
    assert task.problem == observed.problem
    draws, width = (np.arange(4000) + 0.5) / 4000, np.ptp(task.problem.reward_range)
    for seed in range(4):
        task.start(seed)
        for arm, mean in enumerate(task.means):
            paid = [task.payoff(arm, draw) for draw in draws]
            assert set(paid) <= set(observed.payoffs)
            # The payoff rises with the draw, so even draws miss its mean by at most one step.
            assert abs(np.mean(paid) - mean) <= width / len(draws)


@pytest.mark.parametrize("name", LISTED)
def test_agents_that_need_bounded_rewards_play_by_default(name):
    settings = {"env_kwargs": {"data": LISTED[name]}, "horizon": 20, "runs": 2, "compile": False}
    assert len(race("Bandit-Data-v0", ["exp3", "ids", "npts", "kl-ucb"], **settings).summary) == 4


def test_rewards_that_never_vary_show_a_gap_only_in_many_pulls():
    few, many = (Data(log("ab" * pulls, [2, 3] * pulls)) for pulls in (2, 50))
    assert (few.may_be_equal, many.may_be_equal) == (True, False)


@pytest.mark.parametrize("means", ["observed", "posterior", "shrunk"])
@pytest.mark.parametrize("data", [AB_TABLE, MOMENTS, REVENUE], ids=["rates", "means", "revenue"])
def test_with_better_lower_the_lowest_mean_pays_most(data, means):
    task = Data(data, means, better="lower")
    task.start(0)
    paid = [np.mean(rewards(task, name, 3000)[1]) for name in task.names]
    assert task.best_arm == np.argmax(paid) == 0


def test_a_table_of_means_that_shows_no_noise_is_refused():
    with pytest.raises(InputError, match="vary"):
        make("Bandit-Data-v0", data=MOMENTS.assign(variance=0))


def test_the_gain_is_over_the_tables_own_uneven_split():
    task = Data(AB_TABLE, "observed", shuffle=True, plan=[2, 2, 1])
    for seed in range(6):
        task.start(seed)
        rewards(task, "new", 100)
        assert task.gain == pytest.approx(100 * (0.3 - 190 / 1000))


@pytest.mark.parametrize("data", [AB_TABLE, REVENUE], ids=["rates", "revenue"])
def test_all_agents_meet_the_same_worlds_compiled_or_not(data):
    kwargs = {"data": data, "shuffle": True, "plan": [2, 2, 1] if data is AB_TABLE else None}
    settings = {"env_kwargs": kwargs, "runs": 3, "horizon": 60, "record": True}
    plain = race("Bandit-Data-v0", ["etc", "random"], compile=False, **settings)
    fast = race("Bandit-Data-v0", ["etc"], **settings)
    np.testing.assert_array_equal(fast.rewards["etc"], plain.rewards["etc"])
    pd.testing.assert_frame_equal(fast.runs, plain.runs[:3])
    ceilings = (plain.runs["gain"] + plain.runs["cumulative_regret"]).to_numpy().reshape(2, 3)
    assert ceilings[0] == pytest.approx(ceilings[1])
    assert len(set(ceilings[0].round(6))) == 3
