"""From what a user gives as the env to the task that a race plays."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import gymnasium as gym

from bandit_gym.arguments import instance
from bandit_gym.envs.env import BanditEnv
from bandit_gym.envs.foreign import Foreign
from bandit_gym.envs.ids import registered_ids
from bandit_gym.errors import InputError, did_you_mean, no_exit
from bandit_gym.protocol import Problem
from bandit_gym.race.plan.defaults import without_defaults
from bandit_gym.race.plan.identity import code_hash
from bandit_gym.race.plan.user_files import load_class
from bandit_gym.tasks.base import Task
from bandit_gym.tasks.custom import Custom, adapted, build_task


def known_id(env: str) -> str:
    """The id of a bandit task, without its module's prefix."""
    name = env.removeprefix("bandit_gym:")
    if name in registered_ids():
        return name
    by_core = {core_of(each): each for each in registered_ids()}
    hint = did_you_mean(core_of(name), by_core)
    for core, full in by_core.items():
        hint = hint.replace(repr(core), repr(full))
    raise InputError(f"unknown env {name!r}{hint} See bandit-gym list")


def core_of(env: str) -> str:
    """'Bandit-TwoArm-v0' and 'mine.py:TwoArm' as 'TwoArm'."""
    return env.rpartition(":")[2].removeprefix("Bandit-").removesuffix("-v0")


def name_of(env: Any) -> str:
    if isinstance(env, str):
        return env.removeprefix("bandit_gym:")
    if isinstance(env, gym.Env):
        return f"<{env.spec.id if env.spec else type(env.unwrapped).__name__}>"
    return f"<{getattr(env, '__name__', type(env).__name__)}>"


@no_exit()
def make_task(env: Any, env_kwargs: Mapping[str, Any], problem: Problem | None) -> Task:
    """`env` is an id, `file.py:Class`, a user's task, a Gymnasium env, or what makes an env."""
    instance("problem", problem, Problem | None, "a Problem")
    if is_users_task(env):
        if problem is not None:
            raise InputError(f"{name_of(env)} has its own problem; leave problem= out")
        return users_task(env, env_kwargs)
    if isinstance(env, str) and (problem is None or name_of(env) in registered_ids()):
        if problem is not None:
            raise InputError(f"{env} has its own problem; leave problem= out")
        if name_of(env) in gym.registry and name_of(env) not in registered_ids():
            raise InputError(f"{env} is not a bandit-gym task; race it with compare(problem=…)")
        spec = (
            {"task_class": load_class(env)[0]} if ".py:" in env else gym.spec(known_id(env)).kwargs
        )
        return with_code_hash(BanditEnv(**{**spec, **env_kwargs}).task)
    # They are hashed with the env.
    arguments = without_defaults(env, env_kwargs)
    horizon = arguments.pop("horizon", None)
    if isinstance(env, gym.Env) and arguments:
        raise InputError("env_kwargs cannot change an env that is made; pass its id or a function")
    if not isinstance(env, gym.Env | str) and not callable(env):
        raise InputError(
            f"env must be an id, a task, a Gymnasium env or a function that makes one; got {env!r}"
        )
    if isinstance(env, str):
        # A worker may not have the id registered, but can make it from its spec.
        sample = gym.make(env, **arguments)
        sample.close()
        source: Any = partial(gym.make, sample.spec or env)
    else:
        source = env if isinstance(env, gym.Env) else partial(env, **arguments)
    task = Foreign(source, problem, horizon)
    task.code = code_hash(source) + code_hash(problem)[:16]
    return task


def is_users_task(env: Any) -> bool:
    """Whether this is a class or an object with the methods of a `CustomTask`."""
    is_env = issubclass(env if isinstance(env, type) else type(env), gym.Env)
    return hasattr(env, "pull") and hasattr(env, "reset") and not is_env


def users_task(env: Any, env_kwargs: Mapping[str, Any]) -> Task:
    if isinstance(env, type):
        return with_code_hash(build_task(env, env_kwargs))
    if env_kwargs.keys() - {"horizon"}:
        raise InputError("env_kwargs cannot change a task that is made; pass its class")
    return with_code_hash(adapted(env, env_kwargs.get("horizon")))


def with_code_hash(task: Task) -> Task:
    if isinstance(task, Custom):
        # The pairing decides what the task draws, so runs that were paired otherwise cannot count.
        task.code = code_hash(task.template) + ("-by-round" if task.pairs_by_round else "-by-arm")
    return task
