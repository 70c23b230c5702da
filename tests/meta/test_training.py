"""Training: its seeds, and the match between the torch policy and the frozen one."""

import gymnasium as gym
import numpy as np
import pytest
from support import feed, ready

from agents.meta.agent import Meta
from agents.meta.plan import plan_training
from agents.rl.isolation import isolated
from bandit_gym.engine.seeds import MAX_SEED, run_seeds
from bandit_gym.envs.wrappers import PosteriorSummary
from bandit_gym.tasks.streams import MIX_1, MIX_2

pytest.importorskip("stable_baselines3")
from agents.meta.training import frozen, new_model, train

BERNOULLI, GAUSSIAN = "Bandit-BernoulliPrior-v0", "Bandit-GaussianPrior-v0"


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
def test_the_frozen_policy_acts_as_the_torch_one(env_id, arguments):
    plan = plan_training(env_id, arguments, 10, 5000, 0)
    model, rng = trained(plan), np.random.default_rng(0)
    env = PosteriorSummary(gym.make(env_id, **plan.env_kwargs))
    for seed in range(10):
        summary, _ = env.reset(seed=seed)
        agent = ready(Meta(frozen(model, plan)), **vars(env.unwrapped.problem))
        for arm in rng.integers(4, size=10):
            theirs, _ = model.predict(summary, deterministic=True)
            # Arms with the same posterior tie, and are the same choice.
            np.testing.assert_array_equal(summary[agent.act(0)], summary[theirs])
            summary, reward, *_ = env.step(arm)
            feed(agent, arm, [reward])
