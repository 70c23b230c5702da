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

    @property
    def spread(self) -> Any:
        return np.sqrt(self.squares / max(self.count, 1))

    def standardise(self, values: Floats) -> Floats:
        spread = self.spread
        standard: Floats = (values - self.mean) / np.where(spread > 0, spread, 1.0)
        return standard


class TrimmedMoments(Moments):
    """Moments that a few wild values cannot move, however early they come.

    Each column's most extreme values are left out. Once the rest give a scale, further outliers
    are clipped: they widen the spread gradually, and so only if they keep coming.
    """

    LEFT_OUT_AT_EACH_END = 4
    LEAST_ROWS = 16
    # In deviations. The first is large, so that a rare category is no outlier.
    OUTLIER, CLIPPED_TO = 100.0, 5.0

    extremes: Floats | None = None

    def has_scale(self) -> Any:
        return (self.spread > 0) & (self.count >= self.LEAST_ROWS)

    def add(self, rows: Floats) -> None:
        rows = rows if self.extremes is None else np.concatenate([self.extremes, rows])
        ordered, end = np.sort(rows, 0), self.LEFT_OUT_AT_EACH_END
        if len(ordered) <= 2 * end:
            self.extremes = ordered
            return
        self.extremes = np.concatenate([ordered[:end], ordered[-end:]])
        inner, spread = ordered[end:-end], self.spread
        is_outlier = self.has_scale() & (np.abs(inner - self.mean) > self.OUTLIER * spread)
        clipped = self.mean + np.sign(inner - self.mean) * self.CLIPPED_TO * spread
        super().add(np.where(is_outlier, clipped, inner))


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


class FeatureScale:
    """Centre and scale each feature by all vectors so far, to a vector of length about 1."""

    # A rare category is many deviations from its mean, and would throw the weights far.
    MOST_DEVIATIONS = 5.0

    # Where outliers widen a feature's spread this many times, it is scaled without them.
    MOST_WIDENING = 10.0

    def __init__(self) -> None:
        self.moments, self.trimmed = Moments(), TrimmedMoments()

    def standardise(self, values: Floats) -> np.ndarray:
        """The first axis has this round's vectors, and the last their features."""
        moments, trimmed = self.moments, self.trimmed
        moments.add(values)
        trimmed.add(values)
        has_outliers = trimmed.has_scale() & (moments.spread > self.MOST_WIDENING * trimmed.spread)
        deviations = moments.standardise(values)
        if has_outliers.any():
            deviations = np.where(has_outliers, trimmed.standardise(values), deviations)
        clipped = deviations.clip(-self.MOST_DEVIATIONS, self.MOST_DEVIATIONS)
        return np.asarray(clipped / np.sqrt(values.shape[-1]), dtype=np.float32)


class StandardFeatures(gym.ObservationWrapper[Any, Any, Any]):
    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self.scale, most = FeatureScale(), FeatureScale.MOST_DEVIATIONS
        self.observation_space = gym.spaces.Box(-most, most, env.observation_space.shape)

    def observation(self, observation: Floats) -> np.ndarray:
        values = np.asarray(observation, np.float64)
        return self.scale.standardise(np.atleast_2d(values)).reshape(values.shape)
