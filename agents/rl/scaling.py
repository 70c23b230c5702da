"""Put rewards and features in standard units, so that one preset serves every scale."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from bandit_gym.protocol import Floats


class Moments:
    """The mean and spread of each column of all rows so far (Chan, Golub and LeVeque 1979).

    The library's own running moments start from a variance of 1, which swamps small units.
    """

    def __init__(self) -> None:
        self.count = 0
        self.mean: Any = 0.0
        self.squares: Any = 0.0

    def add(self, rows: Floats) -> None:
        before, self.count = self.count, self.count + len(rows)
        # Measuring from one of the rows keeps a constant column's spread at exactly zero.
        centre = rows[0] + (rows - rows[0]).sum(axis=0) / len(rows)
        shift, share = centre - self.mean, len(rows) / self.count
        self.squares = self.squares + ((rows - centre) ** 2).sum(axis=0) + shift**2 * before * share
        self.mean = self.mean + shift * share

    def standardise(self, values: Floats) -> Floats:
        spread = np.sqrt(self.squares / self.count)
        standard: Floats = (values - self.mean) / np.where(spread > 0, spread, 1.0)
        return standard


class RewardFromFirst(gym.RewardWrapper[Any, Any]):
    """Subtract the first reward, before the library's float32 rounds small gaps away."""

    first: float | None = None

    def reward(self, reward: Any) -> float:
        if self.first is None:
            self.first = float(reward)
        return float(reward) - self.first


class StandardRewards(VecNormalize):
    """Centre and scale rewards by all those seen so far, to a spread of `spread`.

    As a `VecNormalize`, it has DQN store raw rewards and scale them when they are replayed, so
    that early and late pulls are in the same units.
    """

    def __init__(self, envs: VecEnv, spread: float) -> None:
        super().__init__(envs, norm_obs=False)
        self.moments = Moments()
        self.spread = spread

    def _update_reward(self, reward: np.ndarray) -> None:
        self.moments.add(reward.astype(np.float64))

    def normalize_reward(self, reward: np.ndarray) -> np.ndarray:
        return (self.spread * self.moments.standardise(reward)).astype(np.float32)


class StandardFeatures(gym.ObservationWrapper[Any, Any, Any]):
    """Centre and scale each feature by all vectors so far, to a vector of length about 1."""

    # A rare category is many deviations from its mean, and would throw the weights far.
    MOST_DEVIATIONS = 5.0

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self.moments = Moments()
        most = self.MOST_DEVIATIONS
        self.observation_space = gym.spaces.Box(-most, most, env.observation_space.shape)

    def observation(self, observation: Floats) -> np.ndarray:
        self.moments.add(np.atleast_2d(observation))
        deviations = self.moments.standardise(observation)
        clipped = deviations.clip(-self.MOST_DEVIATIONS, self.MOST_DEVIATIONS)
        return np.asarray(clipped / np.sqrt(observation.shape[-1]), dtype=np.float32)
