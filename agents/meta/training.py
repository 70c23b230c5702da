"""Train stable-baselines3's PPO on many tasks from one prior."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvStepReturn, VecEnvWrapper

from agents.meta.plan import BATCHES, MetaPlan
from agents.meta.policy import MetaPolicy
from agents.meta.torch_policy import SharedArmPolicy
from agents.models.moments import moments_under
from agents.rl.vec_env import SB3VecEnv
from bandit_gym.envs.wrappers import VectorPosteriorSummary

FIRST_LEARNING_RATE = 3e-3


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
    beliefs = moments_under(plan.prior, envs.unwrapped.problem)
    adapter = SB3VecEnv(VectorPosteriorSummary(envs))
    model = PPO(
        SharedArmPolicy,
        RegretAsLoss(adapter, beliefs.prior_std),
        learning_rate=lambda share_left: FIRST_LEARNING_RATE * share_left,
        policy_kwargs={"prior_mean": beliefs.prior_mean, "prior_std": beliefs.prior_std},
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
    return MetaPolicy(plan.n_arms, plan.horizon, plan.sigma, plan.prior, weights)


class RegretAsLoss(VecEnvWrapper):
    """Pay PPO minus each pull's regret. The policy's observations still come from real rewards.

    The best policy is the same, since no policy changes the best arm's mean. But the luck of
    drawing good arms, which dwarfs the differences between policies, drops out of the returns.
    """

    def __init__(self, venv: VecEnv, unit: float) -> None:
        super().__init__(venv)
        self.unit = unit

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, _, dones, infos = self.venv.step_wait()
        regrets = np.array([info["regret"] for info in infos])
        return observations, -regrets / self.unit, dones, infos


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
