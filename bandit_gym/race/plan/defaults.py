"""The defaults of an env's arguments. One that is spelt out makes no other race."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator

from bandit_gym.arguments import signature_of
from bandit_gym.envs.env import resolved
from bandit_gym.race.plan.user_files import load_class


def defaults_of(env: Any) -> dict[str, Any]:
    """Those that JSON can hold. Any other is part of the task's code, which has a hash."""
    maker, found = env, {}
    if isinstance(env, str) and ".py:" in env:
        maker = load_class(env)[0]
    elif isinstance(env, str) and (spec := gym.registry.get(env.rpartition(":")[2])):
        found, maker = dict(spec.kwargs), spec.entry_point
        maker = load_env_creator(maker) if isinstance(maker, str) else maker
        maker = resolved(found.pop("task_class", maker))
    with suppress(TypeError, ValueError):  # it is made already, or has no signature
        parameters = signature_of(maker).parameters.items()
        found = {name: each.default for name, each in parameters} | found
    return {name: each for name, each in found.items() if name != "horizon" and is_literal(each)}


def is_literal(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return is_literal(value.tolist())
    if isinstance(value, list | tuple):
        return all(map(is_literal, value))
    return value is None or isinstance(value, str | int | float)


def is_same(stored: Any, other: Any) -> bool:
    """For values as JSON holds them. NaN is the same as NaN."""
    return bool(stored == other) or repr(stored) == repr(other)


def chosen_arguments(experiment: Mapping[str, Any]) -> dict[str, Any]:
    """The env's arguments in a stored race, without those that have their defaults."""
    defaults = experiment["env_defaults"]
    return {
        name: value
        for name, value in experiment["env_kwargs"].items()
        if name not in defaults or not is_same(value, defaults[name])
    }


def without_defaults(env: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    defaults = defaults_of(env)
    spelt = {
        name
        for name, value in arguments.items()
        if name in defaults and repr(value) == repr(defaults[name])
    }
    return {name: value for name, value in arguments.items() if name not in spelt}
