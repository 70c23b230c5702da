"""`horizon-ucb` against its formula. The agent contract covers the rest."""

import math
import pickle

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import rel_entr
from support import feed, gym_loop, make, race, ready

from bandit_gym import CannotPlay
from bandit_gym.agents.fast.rivals import count_rivals
from bandit_gym.agents.stochastic import horizon_ucb
from bandit_gym.agents.stochastic.horizon_ucb import HorizonUCB
from bandit_gym.studies.study import excess

COINS = {"reward_range": (0, 1), "sigma": 0.5}


def pulls_on(means, sigma, horizon=300):
    env = make("Bandit-Gaussian-v0", means=means, sigma=sigma, horizon=horizon)
    return gym_loop(env, HorizonUCB())[0]


def test_gaussian_indices_worked_on_paper():
    agent = ready(HorizonUCB(), n_arms=2, horizon=103, sigma=2.0)
    feed(agent, 0, [7.0, 9.0])
    feed(agent, 1, [0.0])
    # The means 8 and 0 have variance 16, so the prior is 4/16 of a pull, and pays 4.
    first = 17 / 2.25 + 2 * math.sqrt(2 * math.log(1 + 100 / (4.5 * (1 + 5**0.5 / 3))) / 2.25)
    second = 1 / 1.25 + 2 * math.sqrt(2 * math.log(1 + 100 / (2.5 * 2)) / 1.25)
    assert [agent.argmax.value(arm) for arm in (0, 1)] == pytest.approx([first, second])


def test_cautious_indices_worked_on_paper():
    agent = ready(HorizonUCB(cautious=True), n_arms=2, horizon=103, sigma=2.0)
    feed(agent, 0, [7.0, 9.0])
    feed(agent, 1, [0.0])
    # The prior is 0.3 * 4/16 of a pull, and pays 4.
    rivals = 1 + (1.075 / 2.075) ** 0.5
    first = 16.3 / 2.075 + 2 * math.sqrt(2 * math.log(1 + 200 / (2.075 * rivals)) / 2.075)
    second = 0.3 / 1.075 + 2 * math.sqrt(2 * math.log(1 + 200 / (1.075 * 2)) / 1.075)
    assert [agent.argmax.value(arm) for arm in (0, 1)] == pytest.approx([first, second])


def test_bounded_indices_solve_the_coins_divergence():
    agent = ready(HorizonUCB(), n_arms=3, horizon=206, reward_range=(10, 20), sigma=5.0)
    feed(agent, 0, [20, 10, 15, 15])
    feed(agent, 1, [10, 12])
    pulls = np.array([4, 2, 0]) + 1.5
    means = (np.array([2, 0.2, 0]) + 1.5 * (0.5 + 0.1 + 0.5) / 3) / pulls
    for arm, (count, p) in enumerate(zip(pulls, means, strict=True)):
        level = math.log(1 + 200 / (2 * np.minimum(count, np.sqrt(count * pulls)).sum()))

        def slack(q, p=p, budget=level / count):
            return rel_entr(p, q) + rel_entr(1 - p, 1 - q) - budget

        assert agent.argmax.value(arm) == pytest.approx(brentq(slack, p, 1 - 1e-12))


@pytest.mark.parametrize("prior_pulls", [0.01, 1.5])
def test_shared_sums_give_the_plain_count_of_rivals(prior_pulls):
    pulls, rivals = np.random.default_rng(0).integers(6, size=40).astype(float), np.ones(40)
    count_rivals(pulls, prior_pulls, rivals)
    counts = pulls + prior_pulls
    assert rivals == pytest.approx(np.minimum(1, np.sqrt(counts / counts[:, None])).sum(axis=1))


def test_a_round_solves_few_bounds_however_many_arms_there_are(monkeypatch):
    solved, solve = [], horizon_ucb.kl_upper_bound
    monkeypatch.setattr(horizon_ucb, "kl_upper_bound", lambda *x: solved.append(x) or solve(*x))
    env = make("Bandit-Bernoulli-v0", means=np.linspace(0, 0.3, 1000), horizon=3000)
    gym_loop(env, HorizonUCB())
    assert 3000 <= len(solved) <= 5 * 3000 + 1000


def test_the_rewards_origin_and_unit_change_no_pull():
    means = np.array([0.0, 0.25, 0.5, 1.0])
    np.testing.assert_array_equal(pulls_on(means, 1.0), pulls_on(64 * means - 1000, 64.0))


def test_without_noise_each_worse_arm_is_pulled_once():
    assert np.bincount(pulls_on([0.0, 0.0, 3.0, 2.9], sigma=0.0)).tolist() == [1, 1, 297, 1]


def test_a_far_outlier_leaves_the_other_arms_their_own_means():
    agent = ready(HorizonUCB(), n_arms=3, horizon=3)
    for arm, reward in enumerate([1.0, 0.5, -1e4]):
        feed(agent, arm, [reward])
    assert [agent.index(0), agent.index(1)] == pytest.approx([1.0, 0.5], abs=1e-3)


def test_a_given_sigma_takes_the_gaussian_index_on_bounded_rewards():
    told = ready(HorizonUCB(sigma=0.1), n_arms=2, horizon=50, **COINS)
    gaussian = ready(HorizonUCB(), n_arms=2, horizon=50, sigma=0.1)
    for agent in (told, gaussian):
        feed(agent, 0, [0.4, 0.6])
    assert told.index(0) == gaussian.index(0)


@pytest.mark.parametrize("family", [COINS, {}])
def test_past_the_horizon_it_keeps_to_the_best_mean(family):
    agent = ready(HorizonUCB(), n_arms=2, horizon=4, **family)
    feed(agent, 0, [0.0, 1.0])
    feed(agent, 1, [1.0, 1.0, 0.0] * 10)
    assert agent.act(0) == 1
    assert agent.index(1) == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize(("family", "reward"), [(COINS, 1.5), (COINS, math.nan), ({}, math.nan)])
def test_an_impossible_reward_is_refused_and_changes_nothing(family, reward):
    agent = ready(HorizonUCB(), n_arms=2, horizon=10, **family)
    before = pickle.dumps(agent)
    with pytest.raises(ValueError, match="the reward must be"):
        feed(agent, 0, [reward])
    assert pickle.dumps(agent) == before


def test_it_needs_the_horizon():
    with pytest.raises(CannotPlay, match=r"use doubling\(horizon-ucb\)"):
        ready(HorizonUCB(), n_arms=2)


@pytest.mark.long
def test_it_has_less_regret_than_thompson_on_ten_coins():
    results = race("Bandit-Bernoulli-v0", [HorizonUCB(), "thompson"], horizon=1000, runs=400)
    saved = excess(results, "thompson", over="HorizonUCB")
    assert saved.value > 4.5 * saved.error
