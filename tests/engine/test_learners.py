import numpy as np
import pytest
from support import race

from bandit_gym import AgentError, run_seeds


class Steady:
    def reset(self, problem, rng): ...
    def act(self, observation):
        return 1

    def update(self, observation, action, reward, next_observation): ...


class Cheat:
    """Resets with a seed of its own at every step, swallows errors, and never stops."""

    def learn(self, env, problem, rng):
        while True:
            try:
                infos = env.reset(seed=0)[1], env.step(1)[4]
            except Exception:
                continue
            assert infos == ({}, {})


class Quitter:
    def learn(self, env, problem, rng):
        env.reset()
        env.step(0)


def test_a_learner_has_one_life_in_the_same_world_as_the_agents():
    results = race(
        "Bandit-GaussianPrior-v0", [Steady(), Cheat()], horizon=101, runs=5, rl_runs=2, record=True
    )
    assert results.rewards["Cheat"].shape == (2, 101)
    np.testing.assert_array_equal(results.rewards["Cheat"], results.rewards["Steady"][:2])


def test_a_learner_that_returns_early_is_an_error():
    with pytest.raises(AgentError, match="returned after 1 of 101 pulls"):
        race("Bandit-TwoArm-v0", [Quitter()], horizon=101)


def test_no_two_seeds_are_equal():
    seeds = [each for seed in range(30) for run in range(300) for each in run_seeds(seed, run)]
    assert len(set(seeds)) == len(seeds)
