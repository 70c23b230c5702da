"""The preset that PPO and A2C share."""

import math
from typing import Any

from bandit_gym.agents.rl.overrides import Settings, has_hidden_layers
from bandit_gym.protocol import Problem
from bandit_gym.tasks.actions import action_kind

# A pull's step, in units of sqrt(n_arms / horizon). Features spread it over many weights.
_STEP = {"none": 3.0, "row": 12.0, "fixed-arms": 3.0, "changing-arms": 10.0}


def preset(
    problem: Problem,
    horizon: int,
    given: Settings,
    n_steps: int,
    n_updates: int,
    entropy: float = 1.0,
) -> Settings:
    """Settings for `n_updates` steps after every `n_steps` pulls, to go under those `given`.

    `entropy` scales the entropy bonus where the policy is only a score for each arm.
    """
    bonus = math.sqrt(min(problem.n_arms, 30) / horizon)
    shared = {
        "gamma": 0.0,
        "n_steps": n_steps,
        # Scaling a batch of a few pulls by its own spread makes noise look like a gap.
        "normalize_advantage": False,
        "ent_coef": bonus,
        "policy_kwargs": {"net_arch": []},
    }
    if has_hidden_layers(given):
        return shared | {"learning_rate": 0.003}
    if _chooses_optimizer(given):
        return shared | {"learning_rate": 0.03}
    if action_kind(problem).from_scores:
        # A Gaussian policy's gradient grows as it narrows, so its steps need a tighter limit.
        rate = given.get("learning_rate", min(0.25, 12 / math.sqrt(horizon)))
        return shared | _plain_ascent(problem, rate) | {"ent_coef": 0.0, "max_grad_norm": 1.5}
    if problem.context == "none":
        shared["ent_coef"] = entropy * bonus
    step = _STEP[problem.context] * math.sqrt(problem.n_arms / horizon)
    return shared | _plain_ascent(problem, given.get("learning_rate", step * n_steps / n_updates))


def rollout_length(usual: int, horizon: int) -> int:
    """The pulls between updates: fewer than `usual` if a run would have under 25 updates."""
    return max(2, min(usual, horizon // 25))


def _chooses_optimizer(given: Settings) -> bool:
    names = {*given, *given.get("policy_kwargs", {})}
    return not names.isdisjoint({"optimizer_class", "use_rms_prop", "rms_prop_eps"})


def _plain_ascent(problem: Problem, rate: Any) -> Settings:
    """SGD, whose step follows the size of the gap. Adam's is as large on noise as on signal."""
    import torch

    first_rate = rate(1.0) if callable(rate) else rate
    n_vectors = problem.n_arms if problem.context in ("fixed-arms", "changing-arms") else 1
    return {
        "learning_rate": rate,
        # Whatever the rate, an update closes at most about a fifth of the baseline's error.
        "vf_coef": 0.1 / (max(first_rate, 0.1) * (1 + n_vectors)),
        "max_grad_norm": 10.0,
        "policy_kwargs": {"net_arch": [], "optimizer_class": torch.optim.SGD},
    }
