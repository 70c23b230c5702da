"""Env steps per CPU second at 1,000 envs: the native vector env beside Gymnasium's sync one."""

import time

import gymnasium as gym

import bandit_gym  # noqa: F401

ENVS, STEPS, PASSES = 1000, 303, 3


def rate(env_id: str, mode: str) -> float:
    envs = gym.make_vec(env_id, ENVS, mode)
    envs.reset(seed=0)
    actions = [envs.action_space.sample() for _ in range(STEPS)]
    began = time.process_time()
    for each in actions:
        envs.step(each)
    return ENVS * STEPS / (time.process_time() - began)


for env_id in ("Bandit-TwoArm-v0", "Bandit-BernoulliPrior-v0"):
    native, sync = (
        max(rate(env_id, mode) for _ in range(PASSES)) for mode in ("vector_entry_point", "sync")
    )
    print(f"{env_id}: {native / 1e6:.1f} M/s, sync {sync / 1e3:.0f} k/s: {native / sync:.0f} times")
