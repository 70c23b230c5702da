"""A new kind of action needs no change to the loop, the record or the queue of late rewards."""

import numpy as np
import pytest
from gymnasium import spaces
from support import make, race

from bandit_gym import compiled
from bandit_gym.tasks.actions import KINDS, ActionKind, as_arm

MEANS = np.array([0.2, 0.5, 0.8])


@compiled
class TwoArms(ActionKind):
    shape = (2,)

    def space(self):
        return spaces.MultiDiscrete([self.n_arms] * 2)

    def accept(self, action):
        return np.array([as_arm(action[0], self.n_arms), as_arm(action[1], self.n_arms)])

    def play(self, task, action):
        one, other = task.pull(int(action[0])), task.pull(int(action[1]))
        return one[0] + other[0], one[1] + other[1], one[2], one[3] and other[3]


@compiled
class Echo:
    """Plays the last action that it has heard of, with each arm moved on."""

    def reset(self, problem, rng):
        self.action = np.array([0, 1])

    def act(self, observation):
        return self.action

    def update(self, observation, action, reward, next_observation):
        self.action = (action + 1) % 3


@pytest.fixture(autouse=True)
def two_arms_at_a_time(monkeypatch):
    monkeypatch.setitem(KINDS, "arm", TwoArms)


def test_it_is_played_recorded_and_held_back():
    settings = {"horizon": 6, "runs": 1, "delay": 1, "record": True, "compile": False}
    results = race("Bandit-Bernoulli-v0", [Echo()], env_kwargs={"means": MEANS}, **settings)
    played = np.repeat([[0, 1], [1, 2], [2, 0]], 2, axis=0)
    np.testing.assert_equal(results.actions["Echo"][0], played)
    assert results.runs["cumulative_regret"][0] == pytest.approx((0.8 - MEANS[played]).sum())


def test_an_env_takes_it():
    (env := make("Bandit-Bernoulli-v0", means=MEANS)).reset(seed=0)
    assert env.action_space == spaces.MultiDiscrete([3, 3])
    assert env.step([0, 1])[4]["regret"] == pytest.approx(0.9)
