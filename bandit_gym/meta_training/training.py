"""Train stable-baselines3's PPO on many tasks from one prior."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvStepReturn, VecEnvWrapper

from bandit_gym.agents.meta.counts import RewardScale, VectorCounts
from bandit_gym.agents.meta.policy import MetaPolicy
from bandit_gym.agents.models.moments import moments_under
from bandit_gym.agents.rl.vec_env import SB3VecEnv
from bandit_gym.envs.wrappers import VectorPosteriorSummary
from bandit_gym.meta_training.plan import BATCHES, MetaPlan
from bandit_gym.meta_training.torch_policy import (
    OUTPUT_SCALE,
    ArmHeads,
    CountHeads,
    SharedArmPolicy,
)
from bandit_gym.protocol import Floats

FIRST_LEARNING_RATE = 3e-3
Infos = list[dict[str, Any]]


def ppo_settings(plan: MetaPlan) -> dict[str, Any]:
    return {
        "gamma": 1.0,
        # An advantage looks a fiftieth of the horizon ahead. A longer view is noisier, and with a
        # shorter one the critic needs too many updates to carry values back to the first pull.
        "gae_lambda": max(0.3, 1 - 50 / plan.horizon),
        "n_steps": plan.horizon,
        "batch_size": plan.n_envs * plan.horizon // BATCHES,
        "n_epochs": 2,
        "ent_coef": 0.01,
    }


def new_model(plan: MetaPlan) -> PPO:
    """An untrained model, on the plan's tasks."""
    envs: Any = gym.make_vec(plan.env, plan.n_envs, autoreset_mode="SameStep", **plan.env_kwargs)
    heads: type[ArmHeads]
    paying: VecEnv
    if plan.learn_from == "counts":
        heads, scale = CountHeads, scale_of_random_pulls(envs, plan)
        adapter = SB3VecEnv(VectorCounts(envs))
        unit = scale.spread * plan.horizon / OUTPUT_SCALE
        paying = Paying(adapter, lambda rewards, infos: (rewards - scale.centre) / unit)
    else:
        beliefs = moments_under(plan.prior, envs.unwrapped.problem)
        heads, scale = ArmHeads, RewardScale(beliefs.prior_mean, beliefs.prior_std)
        adapter = SB3VecEnv(VectorPosteriorSummary(envs))
        paying = Paying(adapter, lambda rewards, infos: -regrets_in(infos) / scale.spread)
    model = PPO(
        SharedArmPolicy,
        paying,
        learning_rate=lambda share_left: FIRST_LEARNING_RATE * share_left,
        policy_kwargs={"heads": heads, "scale": scale},
        seed=plan.seed,
        device="cpu",
        **ppo_settings(plan),
    )
    adapter.seed(plan.env_seeds())
    # The default logger makes a folder, even when it has nothing to write.
    model.set_logger(Logger(folder=None, output_formats=[]))
    return model


def train(model: PPO, plan: MetaPlan, after_update: Callable[[int], None]) -> None:
    """Train, and call `after_update` with the number of updates so far, from 0 to the last."""
    model.learn(plan.steps, callback=BetweenUpdates(after_update), log_interval=plan.updates + 1)


def frozen(model: PPO, plan: MetaPlan) -> MetaPolicy:
    assert isinstance(model.policy, SharedArmPolicy)
    weights = model.policy.actor_weights()
    scale = model.policy.scale if plan.learn_from == "counts" else None
    return MetaPolicy(plan.n_arms, plan.horizon, plan.sigma, plan.prior, weights, scale)


def scale_of_random_pulls(envs: Any, plan: MetaPlan) -> RewardScale:
    """The mean and deviation of the rewards that one episode of each env pays."""
    envs.reset(seed=plan.env_seeds())
    pulls = np.random.default_rng(plan.seed).integers(plan.n_arms, size=(plan.horizon, plan.n_envs))
    rewards = np.array([envs.step(arms)[1] for arms in pulls])
    return RewardScale(float(rewards.mean()), float(rewards.std()) or 1.0)


def regrets_in(infos: Infos) -> Floats:
    """Minus the regret has the same best policy as the reward: none changes the best arm's mean.

    But the luck of drawing good arms, which dwarfs the differences between policies, drops out.
    """
    return np.array([info["regret"] for info in infos])


class Paying(VecEnvWrapper):
    """Pay PPO `pay(rewards, infos)`. The policy's observations still come from real rewards."""

    def __init__(self, venv: VecEnv, pay: Callable[[Any, Infos], Any]) -> None:
        super().__init__(venv)
        self.pay = pay

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, self.pay(rewards, infos), dones, infos


class BetweenUpdates(BaseCallback):
    def __init__(self, report: Callable[[int], None]) -> None:
        super().__init__()
        self.report, self.updates = report, 0

    def _on_rollout_start(self) -> None:
        self.report(self.updates)
        self.updates += 1

    def _on_training_end(self) -> None:
        self.report(self.updates)

    def _on_step(self) -> bool:
        return True
