import math

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import AB_TABLE, make, python

from bandit_gym import DataWarning, InputError
from bandit_gym.tasks.streams import uniform, uniforms


def rewards_of(env, arms, seed=0):
    env.reset(seed=seed)
    return [env.step(arm)[1] for arm in arms]


def means_over_resets(env, count):
    env.reset(seed=0)
    return np.array([(env.reset(), env.unwrapped.task.means)[1] for _ in range(count)])


@pytest.mark.parametrize("seed", range(5))
def test_regret_is_the_gap_whatever_was_paid(seed):
    env = make("Bandit-Bernoulli-v0", means=[0.2, 0.8])
    env.reset(seed=seed)
    info = [env.step(0)[4] for _ in range(10)][-1]
    assert info["cumulative_regret"] == pytest.approx(6.0)
    assert (info["best_arm"], info["is_best"]) == (1, False)


def test_every_tied_arm_is_best_and_the_lowest_is_named():
    env = make("Bandit-Gaussian-v0", means=[0, 1, 1])
    env.reset(seed=0)
    assert env.step(2)[4] == {"regret": 0, "cumulative_regret": 0, "best_arm": 1, "is_best": True}


def test_an_arms_kth_pull_pays_the_same_whenever_it_comes():
    env = make("Bandit-TwoArm-v0")
    assert rewards_of(env, [0, 1] * 5)[1::2] == rewards_of(env, [1] * 5)


def test_gaussian_rewards_are_normal_and_independent_across_arms():
    env = make("Bandit-ThreeArm-v0", gap=1, sigma=2, horizon=10_000)
    first, second = (rewards_of(env, [arm] * 10_000) for arm in (0, 1))
    assert stats.kstest(first, stats.norm(1, 2).cdf).pvalue > 1e-4
    assert stats.kstest(second, stats.norm(0.5, 2).cdf).pvalue > 1e-4
    assert abs(np.corrcoef(first, second)[0, 1]) < 4 / math.sqrt(10_000)


@pytest.mark.parametrize(
    ("env_id", "arguments", "prior"),
    [
        ("Bandit-BernoulliPrior-v0", {"alpha": 2, "beta": 5}, stats.beta(2, 5)),
        ("Bandit-GaussianPrior-v0", {"prior_mean": 3, "prior_std": 2}, stats.norm(3, 2)),
    ],
)
def test_means_follow_the_prior(env_id, arguments, prior):
    means = means_over_resets(make(env_id, **arguments), 1000)
    assert stats.kstest(means.ravel(), prior.cdf).pvalue > 1e-4


def test_the_parameter_follows_its_weights():
    env = make("Bandit-Parametric-v0", means=[[0, 1], [0.5, 0.5], [1, 0]], prior=[1, 0, 3])
    firsts = means_over_resets(env, 2000)[:, 0]
    assert set(firsts) == {0, 1}
    assert stats.binomtest(int(firsts.sum()), 2000, 0.75).pvalue > 1e-4


def test_names_and_the_prior_follow_shuffled_arms():
    table, grid = make("Bandit-Data-v0", shuffle=True), make("Bandit-Parametric-v0", shuffle=True)
    places = set()
    for seed in range(20):
        table.reset(seed=seed)
        best = table.step(0)[4]["best_arm"]
        places.add(best)
        assert table.unwrapped.arm_names[best] == "new"
        grid.reset(seed=seed)
        assert grid.unwrapped.task.means.tolist() in grid.unwrapped.problem.prior.means.tolist()
    assert places == {0, 1, 2}


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_log_is_resampled_arm_by_arm(shuffle):
    log = pd.DataFrame({"arm": ["a"] * 40 + ["b"] * 40, "reward": [1, 2, 2, 7] * 10 + [-3] * 40})
    env = make("Bandit-Data-v0", data=log, means="observed", horizon=8000, shuffle=shuffle)
    env.reset(seed=2)
    a, b = map(env.unwrapped.arm_names.index, "ab")
    values, counts = np.unique(rewards_of(env, [a] * 8000, seed=2), return_counts=True)
    assert values.tolist() == [1, 2, 7]
    assert stats.chisquare(counts, [2000, 4000, 2000]).pvalue > 1e-4
    assert set(rewards_of(env, [b] * 50, seed=2)) == {-3}
    assert (env.unwrapped.problem.reward_range, env.unwrapped.problem.sigma) == ((-3, 7), 5)


def test_a_table_plays_its_trials():
    assert make("Bandit-Data-v0").unwrapped.problem.horizon == 1000


def test_posterior_rates_are_drawn_anew_and_really_paid():
    env = make("Bandit-Data-v0", means="posterior", horizon=20_000)
    assert stats.kstest(means_over_resets(env, 2000)[:, 2], stats.beta(31, 171).cdf).pvalue > 1e-4
    wins = int(sum(rewards_of(env, [2] * 20_000)))
    assert stats.binomtest(wins, 20_000, env.unwrapped.task.means[2]).pvalue > 1e-4


def test_warns_when_the_table_cannot_tell_the_best_arm():
    with pytest.warns(DataWarning, match="shrunk"):
        make("Bandit-Data-v0", data=AB_TABLE.assign(conversions=[40, 43, 10]), means="observed")


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Bernoulli", {"means": []}, "not empty"),
        ("Bernoulli", {"means": [0.5, 1.2]}, r"means\[1\].*at most 1; got 1.2"),
        ("Gaussian", {"means": [0, math.nan]}, r"means\[1\].*got nan"),
        ("Gaussian", {"means": "high"}, "list of numbers"),
        ("TwoArm", {"sigma": -1}, "sigma"),
        ("TwoArm", {"shuffle": "false"}, "True or False"),
        ("BernoulliPrior", {"n_arms": 0}, "n_arms"),
        ("BernoulliPrior", {"n_arms": "five"}, "n_arms"),
        ("BernoulliPrior", {"n_arms": 10**9}, "at most 1,000,000"),
        ("Parametric", {"prior": [1, 2]}, "a weight for each of the 101 rows"),
        ("Data", {}, "no default table"),
    ],
)
def test_refuses_bad_arguments(name, arguments, message):
    with pytest.raises(InputError, match=message):
        gym.make(f"Bandit-{name}-v0", **arguments)


def test_array_draws_equal_single_ones():
    counts = np.array([0, 1, 10**12])
    assert uniforms(2**63 - 1, 7, counts).tolist() == [
        uniform(2**63 - 1, 7, int(c)) for c in counts
    ]


def test_another_process_meets_the_same_world_and_loads_no_heavy_library():
    printed = python("""
        import sys, gymnasium as gym, bandit_gym
        print([name for name in ("numba", "pandas", "matplotlib", "torch") if name in sys.modules])
        env = gym.make("Bandit-GaussianPrior-v0")
        env.reset(seed=0)
        print([env.step(arm)[1] for arm in range(3)])
    """)
    assert printed.splitlines() == [
        "[]",
        str(rewards_of(make("Bandit-GaussianPrior-v0"), range(3))),
    ]
