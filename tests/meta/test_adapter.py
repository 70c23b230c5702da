"""`SB3VecEnv`, held to stable-baselines3's own `DummyVecEnv`."""

import gymnasium as gym
import numpy as np
import pytest
from support import python

from bandit_gym import agents
from bandit_gym.envs.wrappers import PosteriorSummary, VectorPosteriorSummary
from bandit_gym.errors import InputError

vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
ENV = "Bandit-BernoulliPrior-v0"


def same_step(**arguments):
    return gym.make_vec(ENV, 3, autoreset_mode="SameStep", **arguments)


def assert_same_steps(ours, theirs, steps):
    assert ours.seed(7) == theirs.seed(7)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(2, size=(steps, 3)):
        got, wanted = ours.step(actions), theirs.step(actions)
        for info, done in zip(wanted[3], wanted[2], strict=True):
            if not done:
                del info["TimeLimit.truncated"]  # the library reads it only at an episode's end
        np.testing.assert_equal(got, wanted)
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)


def test_it_steps_as_the_librarys_own_does():
    ours = agents.rl.SB3VecEnv(VectorPosteriorSummary(same_step(horizon=4)))
    theirs = vec_env.DummyVecEnv([lambda: PosteriorSummary(gym.make(ENV, horizon=4))] * 3)
    assert_same_steps(ours, theirs, 10)


def test_it_serves_envs_that_end_apart_or_are_cut_short():
    makers = [lambda n=n: gym.make("CartPole-v1", max_episode_steps=n) for n in (3, 5, 500)]
    ours = agents.rl.SB3VecEnv(gym.vector.SyncVectorEnv(makers, autoreset_mode="SameStep"))
    assert_same_steps(ours, vec_env.DummyVecEnv(makers), 80)


def test_episode_statistics_reach_the_library():
    ours = agents.rl.SB3VecEnv(gym.wrappers.vector.RecordEpisodeStatistics(same_step(horizon=1)))
    ours.reset()
    _, rewards, _, infos = ours.step(np.zeros(3, int))
    assert [info["episode"]["r"] for info in infos] == rewards.tolist()


def test_attributes_are_shared_by_all_envs():
    ours = agents.rl.SB3VecEnv(VectorPosteriorSummary(same_step()))
    assert [problem.n_arms for problem in ours.get_attr("problem", [0, 2])] == [5, 5]
    ours.set_attr("note", "all")
    assert ours.get_attr("note") == ["all"] * 3
    with pytest.raises(InputError, match="all its envs at once"):
        ours.set_attr("note", "one", indices=0)


@pytest.mark.parametrize("make", [lambda: gym.make_vec(ENV, 3), lambda: gym.make(ENV)])
def test_other_envs_are_refused(make):
    with pytest.raises(InputError, match='autoreset_mode="SameStep"'):
        agents.rl.SB3VecEnv(make())


def test_neither_importing_the_agents_nor_playing_a_policy_loads_torch(saved):
    source = f"""
        import sys, numpy, bandit_gym.agents.rl
        agent = bandit_gym.agents.Meta({str(saved)!r})
        problem = bandit_gym.Problem(n_arms=2, horizon=9, reward_range=(0, 1))
        agent.reset(problem, numpy.random.default_rng(0))
        agent.act(0)
        print("torch" in sys.modules)
    """
    assert python(source) == "False\n"
