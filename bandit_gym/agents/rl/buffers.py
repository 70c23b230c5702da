"""Rollouts and replays in which each run has its own samples, and its own random numbers."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples, RolloutBufferSamples

BLOCK = 4096


class Draws:
    """Uniform numbers from each run's own generator. A call for each draw would be too slow."""

    def __init__(self, rngs: Sequence[np.random.Generator]) -> None:
        self.rngs, self.block, self.used = rngs, np.empty((len(rngs), 0)), 0

    def take(self, count: int) -> np.ndarray:
        """A row for each run."""
        if self.used + count > self.block.shape[1]:
            self.block, self.used = np.empty((len(self.rngs), max(BLOCK, count))), 0
            for rng, row in zip(self.rngs, self.block, strict=True):
                rng.random(out=row)
        self.used += count
        return self.block[:, self.used - count : self.used]


class Rollouts(RolloutBuffer):
    def __init__(self, model: Any, draws: Draws) -> None:
        spaces, runs = (model.observation_space, model.action_space), len(draws.rngs)
        super().__init__(model.n_steps, *spaces, "cpu", model.gae_lambda, model.gamma, runs)
        self.draws, self.normalises = draws, model.normalize_advantage
        model.normalize_advantage = False

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples, None, None]:
        steps, runs = self.buffer_size, np.arange(self.n_envs)[:, None]
        size, order = batch_size or steps, np.arange(steps)[None]
        if size < steps:
            order = self.draws.take(steps).argsort(axis=1)
        for start in range(0, steps, size):
            rows = order[:, start : start + size]
            fields = self.values, self.log_probs, self.advantages, self.returns
            seen, actions, values, log_chances, advantages, returns = (
                torch.from_numpy(each[rows, runs])
                for each in (self.observations, self.actions, *fields)
            )
            if self.normalises and rows.shape[1] > 1:
                centred = advantages - advantages.mean(1, keepdim=True)
                advantages = centred / (advantages.std(1, keepdim=True) + 1e-8)
            by_run = seen, actions.float(), values, log_chances, advantages, returns
            yield RolloutBufferSamples(*(each.flatten(0, 1) for each in by_run))


class Replays:
    """Rewards are stored raw and scaled when they are replayed, as under `VecNormalize`."""

    def __init__(
        self, size: int, first: np.ndarray, draws: Draws, scaled: Callable[[Any], Any]
    ) -> None:
        self.draws, self.scaled, self.size, self.count = draws, scaled, size, 0
        self.seen, self.following = np.zeros((2, len(first), size, *first.shape[1:]), first.dtype)
        self.actions = np.zeros((len(first), size, 1), np.int64)
        self.rewards = np.zeros((len(first), size, 1), np.float32)
        self.starts = size * np.arange(len(first))[:, None]

    def add(self, seen: Any, following: Any, actions: Any, rewards: Any) -> None:
        place, self.count = self.count % self.size, self.count + 1
        self.seen[:, place], self.following[:, place] = seen, following
        self.actions[:, place, 0], self.rewards[:, place, 0] = actions, rewards

    def places(self, batch_size: int) -> np.ndarray:
        return np.asarray(self.draws.take(batch_size) * min(self.count, self.size), np.int64)

    def sample(self, batch_size: int, env: object = None) -> ReplayBufferSamples:
        rows = torch.from_numpy((self.places(batch_size) + self.starts).ravel())
        seen, actions, following, rewards = (
            torch.from_numpy(each).flatten(0, 1).index_select(0, rows)
            for each in (self.seen, self.actions, self.following, self.rewards)
        )
        scaled = self.scaled(rewards.numpy().reshape(-1, batch_size).T).T.reshape(-1, 1)
        return ReplayBufferSamples(
            seen, actions, following, torch.zeros(1), torch.from_numpy(scaled)
        )
