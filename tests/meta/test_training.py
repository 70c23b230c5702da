"""Training: its seeds, and the match between the torch policy and the frozen one."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from support import feed, ready

from bandit_gym.agents.meta.agent import Meta
from bandit_gym.agents.meta.counts import Counts
from bandit_gym.agents.rl.isolation import isolated
from bandit_gym.engine.seeds import MAX_SEED, run_seeds
from bandit_gym.envs.history import HistoryWrapper
from bandit_gym.envs.wrappers import PosteriorSummary
from bandit_gym.meta_training.plan import plan_training
from bandit_gym.tasks.streams import MIX_1, MIX_2

pytest.importorskip("stable_baselines3")
from bandit_gym.meta_training.torch_policy import OUTPUT_SCALE
from bandit_gym.meta_training.training import frozen, new_model, train

BERNOULLI, GAUSSIAN = "Bandit-BernoulliPrior-v0", "Bandit-GaussianPrior-v0"


class CountSummary(HistoryWrapper):
    summary_class = Counts


def trained(plan):
    with isolated():
        model = new_model(plan)
        train(model, plan, lambda updates: None)
    return model


def unscramble(word):
    for shift, factor in ((31, MIX_2), (27, MIX_1), (30, 1)):
        word = (word ^ word >> shift ^ word >> 2 * shift) * pow(factor, -1, 2**64) % 2**64
    return word


@pytest.mark.parametrize("seed", [0, 1, MAX_SEED])
def test_training_and_races_take_their_seeds_from_different_halves(seed):
    training = plan_training(BERNOULLI, {}, None, 1, seed).env_seeds()
    racing = [each for run in (0, 1, 255, 2**30 - 1) for each in run_seeds(seed, run)]
    assert len(set(training)) == 256
    assert {unscramble(each) >> 63 for each in training} == {0}
    assert {unscramble(each) >> 63 for each in racing} == {1}


def test_the_model_trains_on_the_plans_seeds():
    plan, firsts = plan_training(BERNOULLI, {}, 1, 1, 3), []
    model = trained(plan)
    for seed, action in zip(plan.env_seeds()[:20], model.rollout_buffer.actions, strict=False):
        env = gym.make(BERNOULLI)
        env.reset(seed=seed)
        firsts.append(env.step(int(action.item()))[4]["regret"])
    paid = model.rollout_buffer.rewards.ravel()[:20]
    np.testing.assert_allclose(-paid * (1 / 12) ** 0.5, firsts, atol=1e-6)


def test_from_counts_the_model_is_shown_counts_and_paid_its_rewards():
    plan = plan_training(BERNOULLI, {"n_arms": 2, "alpha": 3}, 4, 1, 3, "counts")
    model = trained(plan)
    buffer, scale = model.rollout_buffer, frozen(model, plan).reward_scale
    # Beta(3, 1) arms pay 1 with chance 3/4. The 1,024 pulls are of 512 arms.
    assert scale == pytest.approx((0.75, 0.75**0.5 / 2), abs=4 * (3 / 16 / 512) ** 0.5)
    for place, seed in enumerate(plan.env_seeds()[:10]):
        env, counts = gym.make(BERNOULLI, **plan.env_kwargs), np.zeros((2, 2))
        env.reset(seed=seed)
        for round_ in range(4):
            row = 4 * place + round_
            np.testing.assert_equal(buffer.observations[row], np.c_[counts, [1 - round_ / 4] * 2])
            arm = int(buffer.actions[row, 0])
            reward = env.step(arm)[1]
            counts[arm] += 1, reward
            in_units = (reward - scale.centre) / scale.spread * OUTPUT_SCALE / 4
            assert buffer.rewards[round_, place] == pytest.approx(in_units)


def test_from_counts_training_needs_neither_the_info_nor_the_prior(monkeypatch):
    plan = plan_training(BERNOULLI, {}, 2, 1, 0, "counts")
    informed = frozen(trained(plan), plan)
    ends = {"final_obs": 0}
    monkeypatch.setattr(
        "bandit_gym.agents.rl.vec_env.by_env", lambda _, n: [ends.copy() for _ in range(n)]
    )
    blind = frozen(trained(replace(plan, prior=None, sigma=None)), plan)
    np.testing.assert_equal(vars(blind), vars(informed))


def test_a_seed_decides_the_weights():
    plans = [plan_training(BERNOULLI, {}, 2, 1, seed) for seed in (0, 0, 1)]
    first, again, other = (frozen(trained(plan), plan).weights["weights_1"] for plan in plans)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (BERNOULLI, {"n_arms": 4, "alpha": 2, "beta": 5}),
        (GAUSSIAN, {"n_arms": 4, "prior_mean": 3, "prior_std": 2, "sigma": 1.5}),
        (GAUSSIAN, {"n_arms": 4, "sigma": 0}),
    ],
)
@pytest.mark.parametrize("source", ["posteriors", "counts"])
def test_the_frozen_policy_acts_as_the_torch_one(env_id, arguments, source):
    plan = plan_training(env_id, arguments, 10, 1, 0, source)
    model, rng = trained(plan), np.random.default_rng(0)
    env = (CountSummary if source == "counts" else PosteriorSummary)(
        gym.make(env_id, **plan.env_kwargs)
    )
    for seed in range(10):
        summary, _ = env.reset(seed=seed)
        agent = ready(Meta(frozen(model, plan)), **vars(env.unwrapped.problem))
        for arm in rng.integers(4, size=10):
            theirs, _ = model.predict(summary, deterministic=True)
            # Arms with the same posterior tie, and are the same choice.
            np.testing.assert_array_equal(summary[agent.act(0)], summary[theirs])
            summary, reward, *_ = env.step(arm)
            feed(agent, arm, [reward])
