import gymnasium as gym
import numpy as np
import pytest
from support import build, race

from bandit_gym import Problem
from bandit_gym.agents.rl.policies import BanditActorCritic
from bandit_gym.envs.wrappers import DelayedFeedback

TASK = {"env_kwargs": {"means": [0.1, 0.9, 0.1]}, "horizon": 600, "runs": 2, "record": True}


@pytest.mark.long
@pytest.mark.parametrize("name", ["ppo", "a2c", "dqn"])
@pytest.mark.parametrize("rule", [{"update_every": 100}, {"delay": 50, "random_delay": True}])
def test_a_learner_credits_each_reward_to_its_own_arm(name, rule):
    actions = race("Bandit-Bernoulli-v0", [name], **TASK, **rule).actions[name]
    assert (actions[:, -100:] == 1).mean() > 0.7


@pytest.mark.parametrize(
    "name", ["ppo", "a2c", "dqn", "ppo(preset='library', n_steps=64, learning_rate=0.1)"]
)
@pytest.mark.parametrize("mixture", [False, True])
def test_a_learner_knows_nothing_before_the_first_update(name, mixture):
    def actions(means):
        settings = {"env_kwargs": {"means": means, "mixture": mixture}, "horizon": 140, "runs": 1}
        return race("Bandit-Experts-v0", [name], update_every=70, record=True, **settings).actions

    one, other = (actions(means)[name][0] for means in ([0, 1], [1, 0]))
    np.testing.assert_equal(one[:70], other[:70])
    assert not np.array_equal(one[70:], other[70:])


def test_gsde_noise_is_drawn_again_while_rewards_are_on_their_way(monkeypatch):
    draws, draw = [], BanditActorCritic.reset_noise
    monkeypatch.setattr(BanditActorCritic, "reset_noise", lambda self: draws.append(draw(self)))
    agent = "ppo(use_sde=True, sde_sample_freq=4, n_steps=8, batch_size=8)"
    problem = Problem(n_arms=2, horizon=40, feedback="full", action="mixture", delay=50)
    env = gym.make("Bandit-Experts-v0", means=[0, 1], mixture=True, horizon=40)
    build(agent).learn(DelayedFeedback(env, delay=50), problem, np.random.default_rng(0))
    assert len(draws) == 10
