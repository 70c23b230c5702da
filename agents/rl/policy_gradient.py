"""The preset that PPO and A2C share."""

import math

from agents.rl.overrides import Settings
from bandit_gym.protocol import Problem


def preset(problem: Problem, horizon: int, n_steps: int) -> Settings:
    """Plain gradient ascent, with a step of about sqrt(n_arms / horizon) a pull."""
    import torch

    rate = 1.25 * n_steps * math.sqrt(problem.n_arms / horizon)
    return {
        "gamma": 0.0,
        "n_steps": n_steps,
        "learning_rate": rate,
        "vf_coef": 0.05 / rate,
        "max_grad_norm": 10.0,
        "normalize_advantage": False,
        "policy_kwargs": {"net_arch": [], "optimizer_class": torch.optim.SGD},
    }
