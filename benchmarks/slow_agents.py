"""Processor time of the agents that plan in a table, and of those that ask a torch network."""

import time
from typing import Any

import gymnasium as gym
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

import bandit_gym
from bandit_gym.agents.rl import Frozen
from bandit_gym.envs.wrappers import LastStep

ENV = "Bandit-BernoulliPrior-v0"
# An agent, its arms and its pulls. All but the first are at the agent's limit.
TABLES = [("gittins", 5, 100), ("gittins", 5, 500)]
TABLES += [("bayes-optimal", 2, 103), ("bayes-optimal", 5, 26), ("bayes-optimal", 50, 22)]
PULLS = 2000


def seconds(agent: Any, horizon: int, n_arms: int = 5) -> float:
    """Of one run."""
    size = {"env_kwargs": {"n_arms": n_arms}, "horizon": horizon, "runs": 1, "rl_runs": 1}
    began = time.process_time()
    bandit_gym.compare(ENV, [agent], **size, jobs=1, progress=False)
    return time.process_time() - began


def main() -> None:
    for agent, n_arms, horizon in TABLES:
        seconds(agent, horizon=4)  # so that compilation is off the clock
        print(f"{agent}, {n_arms} arms, {horizon} pulls: {seconds(agent, horizon, n_arms):.2f} s")
    env = LastStep(gym.make(ENV))
    agents = {}
    agents["PPO, frozen"] = Frozen(PPO("MlpPolicy", env, seed=0), allow_untrained=True)
    agents["RecurrentPPO, frozen"] = Frozen(
        RecurrentPPO("MlpLstmPolicy", env, seed=0), allow_untrained=True
    )
    for name, agent in agents.items():
        least = min(seconds(agent, PULLS) for _ in range(3))
        print(f"{name}: {1000 * least / PULLS:.2f} ms a pull")


if __name__ == "__main__":
    main()
