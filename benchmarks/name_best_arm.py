"""PPO on `NameBestArm`, beside `top-two` on the same return: 1 if right, less the pulls' cost."""

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import bandit_gym
from bandit_gym.envs.wrappers import NameBestArm

TASK, ARGUMENTS = "Bandit-BernoulliPrior-v0", {"n_arms": 3, "horizon": 100}
COST, STEPS, RUNS = 0.01, 400_000, 2000


def make() -> NameBestArm:
    return NameBestArm(gym.make(TASK, **ARGUMENTS), cost=COST)


def show(name: str, pulls: np.ndarray, right: np.ndarray) -> None:
    returns = right - COST * pulls
    error = returns.std(ddof=1) / len(returns) ** 0.5
    print(
        f"| {name} | {pulls.mean():.1f} | {right.mean():.1%} | {returns.mean():.3f} ± {error:.3f} |"
    )


def ppo() -> None:
    torch.set_num_threads(1)
    settings = {"n_steps": 128, "batch_size": 512, "n_epochs": 6, "learning_rate": 0.002}
    model = PPO("MlpPolicy", make_vec_env(make, 32), gamma=1, ent_coef=0.02, seed=0, **settings)
    model.learn(STEPS)
    env, ends = make(), []
    for run in range(RUNS):
        observation, _ = env.reset(seed=bandit_gym.run_seeds(1, run)[0])
        ended = False
        while not ended:
            observation, reward, ended, _, info = env.step(
                model.predict(observation, deterministic=True)[0]
            )
        ends.append((info["pulls"], reward))
    show("PPO", *np.array(ends).T)


def top_two() -> None:
    shared = {"env_kwargs": {"n_arms": 3}, "goal": "best-arm", "runs": RUNS, "seed": 1, "jobs": 1}
    for name, goal in {
        "budget 12": {"horizon": 12},
        "heuristic, delta 0.9": {"horizon": 100, "delta": 0.9, "threshold": "heuristic"},
        "proven, delta 0.1": {"horizon": 100, "delta": 0.1},
    }.items():
        runs = bandit_gym.compare(TASK, ["top-two"], **shared, **goal).runs
        show(f"top-two, {name}", runs["pulls"].to_numpy(), (runs["simple_regret"] == 0).to_numpy())


if __name__ == "__main__":
    top_two()
    ppo()
