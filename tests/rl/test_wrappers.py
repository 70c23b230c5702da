import warnings

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.env_checker import check_env

from bandit_gym.envs.wrappers import FlatObservation, SimplexAction
from bandit_gym.errors import InputError


class TakesWeights(gym.Env):
    observation_space = gym.spaces.Box(0, 5, (3, 2), np.float64)
    action_space = gym.spaces.Box(0, 1, (3,), np.float64)

    def reset(self, *, seed=None, options=None):
        return np.arange(6.0).reshape(3, 2), {}

    def step(self, action):
        assert action in self.action_space
        assert action.sum() == pytest.approx(1, abs=1e-12)
        return self.reset()[0], 0.0, False, False, {}


def test_the_librarys_checker_accepts_both_wrappers_with_no_warning():
    with warnings.catch_warnings(action="error"):
        check_env(SimplexAction(FlatObservation(TakesWeights())))


def test_features_are_laid_out_arm_by_arm():
    assert FlatObservation(TakesWeights()).reset()[0].tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        ([0, 0, 0], [1 / 3] * 3),
        ([-1, -1, -1], [1 / 3] * 3),
        ([-1, 1, 0], [0, 1, 0]),
        ([0.2, 0.3, 0.5], [0.2, 0.3, 0.5]),
        ([1, 0.5, -1], [0.75, 0.25, 0]),
        ([1e30, 0, 0], [1, 0, 0]),
    ],
)
def test_scores_become_the_nearest_mixture(scores, weights):
    assert SimplexAction(TakesWeights()).action(scores) == pytest.approx(weights, abs=1e-15)


@pytest.mark.parametrize("scores", [[0, np.nan, 0], [0, 1], 1])
def test_bad_scores_are_refused(scores):
    with pytest.raises(InputError, match="one finite score for each arm"):
        SimplexAction(TakesWeights()).step(scores)


def test_a_task_of_single_arms_is_refused():
    with pytest.raises(InputError, match="mixture=True"):
        SimplexAction(gym.make("Bandit-TwoArm-v0"))
