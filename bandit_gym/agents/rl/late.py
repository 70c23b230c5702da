"""Train a stable-baselines3 model whose rewards come late.

The library's own loop pairs each action with the reward of the same step. This one acts as the
library does, and hands it each pull once its reward has arrived.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from bandit_gym.agents.rl.frozen import noise_periods
from bandit_gym.agents.rl.scaling import StandardRewards


class Pull(NamedTuple):
    observation: Any
    action: Any
    log_chance: Any
    next_observation: Any


def train_late(model: Any, horizon: int) -> None:
    model._setup_learn(horizon)
    env, observation = model.env, model._last_obs
    learner = OnPolicy(model) if isinstance(model, OnPolicyAlgorithm) else OffPolicy(model)
    pending: dict[int, Pull] = {}
    offset = None
    env.training = False  # the sums that its steps pay must not set the scale of rewards
    for round_ in range(1, horizon + 1):
        action, log_chance = learner.act(observation)
        space = model.action_space
        played = model.policy.unscale_action(action) if model.policy.squash_output else action
        played = played.clip(space.low, space.high) if isinstance(space, spaces.Box) else played
        next_observation, _, _, (info,) = env.step(played)
        pending[round_] = Pull(observation, action, log_chance, next_observation)
        observation, model.num_timesteps = next_observation, round_
        model._update_current_progress_remaining(round_, horizon)
        for arrival in info["arrivals"] if round_ < horizon else ():
            reward = np.array([arrival.reward])
            if isinstance(env, StandardRewards):
                offset = arrival.reward if offset is None else offset
                env.moments.add(reward := reward - offset)
            learner.learn(pending.pop(arrival.round), reward)


class OffPolicy:
    """DQN learns from a replay buffer, and does not mind which policy filled it."""

    def __init__(self, model: Any) -> None:
        self.model, self.heard = model, 0

    def act(self, observation: Any) -> tuple[Any, None]:
        self.model._on_step()  # lowers the chance of exploring, and renews the target network
        if self.heard <= self.model.learning_starts:
            return np.array([self.model.action_space.sample()]), None
        return self.model.predict(observation, deterministic=False)[0], None

    def learn(self, pull: Pull, reward: Any) -> None:
        model, every = self.model, self.model.train_freq.frequency
        model.replay_buffer.add(
            pull.observation, pull.next_observation, pull.action, reward, np.zeros(1), [{}]
        )
        self.heard += 1
        if self.heard > model.learning_starts and self.heard % every == 0:
            model.train(
                model.gradient_steps if model.gradient_steps >= 0 else every, model.batch_size
            )


class OnPolicy:
    """PPO and A2C need pulls of their current policy, and a late one is of an older policy.

    So each advantage is weighted by the ratio of the pull's chance now to its chance then, cut off
    at 1, as in V-trace (Espeholt et al. 2018, arXiv:1802.01561).
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        self.rollout, self.noise_period = noise_periods(model)
        self.ratios: list[float] = []

    def act(self, observation: Any) -> tuple[Any, Any]:
        if self.model.use_sde and self.model.num_timesteps % self.rollout % self.noise_period == 0:
            self.model.policy.reset_noise()
        with torch.no_grad():
            action, _, log_chance = self.model.policy(torch.as_tensor(observation))
        return action.numpy(), log_chance

    def learn(self, pull: Pull, reward: Any) -> None:
        model, buffer, policy = self.model, self.model.rollout_buffer, self.model.policy
        if isinstance(model.env, StandardRewards):
            reward = model.env.normalize_reward(reward)
        with torch.no_grad():
            value, log_chance, _ = policy.evaluate_actions(*map(torch.as_tensor, pull[:2]))
            buffer.add(pull.observation, pull.action, reward, np.zeros(1), value, log_chance)
            self.ratios.append(min(1.0, float(torch.exp(log_chance - pull.log_chance))))
            if not buffer.full:
                return
            last_value = policy.predict_values(torch.as_tensor(pull.next_observation))
        buffer.compute_returns_and_advantage(last_value, np.zeros(1))
        buffer.advantages *= np.array(self.ratios, np.float32)[:, None]
        model.train()
        buffer.reset()
        self.ratios.clear()
        policy.set_training_mode(False)
