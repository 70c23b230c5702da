"""List the environments and agents, with their arguments."""

import argparse
import inspect
import reprlib
from typing import Any

import gymnasium as gym

from bandit_gym.arguments import signature_of
from bandit_gym.envs.env import resolved
from bandit_gym.envs.ids import registered_ids
from bandit_gym.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="an env id or an agent, to describe in full"
    )


def run(options: argparse.Namespace) -> int:
    from bandit_gym.race.plan.environment import known_id
    from bandit_gym.registry import class_named, declarations, registered, require_our_agents

    if options.name:
        is_env = options.name not in registered() and options.name[0].isupper()
        found = task_class(known_id(options.name)) if is_env else class_named(options.name)
        print(f"{options.name}({arguments_of(found)})\n\n{inspect.getdoc(found)}")
        if (declared := declarations().get(options.name)) and declared.needs:
            print("\nIt needs:", *(each.what for each in declared.needs), sep="\n  ")
        return 0
    require_our_agents()
    print("Environments (--env, --env-kwargs)")
    for name in registered_ids():
        print(entry(name, task_class(name)))
    print("\nAgents (--agents)")
    for name in registered():
        try:
            print(entry(name, class_named(name)))
        except InputError:
            raise
        except Exception as error:
            print(f"  {name}\n      cannot be loaded: {error!r}")
    print("\nFor a rule, its bound and its source: bandit-gym list NAME")
    return 0


def task_class(env: str) -> Any:
    return resolved(gym.spec(env).kwargs["task_class"])


def entry(name: str, cls: Any) -> str:
    summary = (inspect.getdoc(cls) or "").partition("\n")[0]
    return f"  {name}({arguments_of(cls)})\n      {summary}"


def arguments_of(cls: Any) -> str:
    def shown(parameter: inspect.Parameter) -> str:
        if parameter.kind is parameter.VAR_KEYWORD:
            return "..."
        if parameter.default is parameter.empty:
            return parameter.name
        return f"{parameter.name}={reprlib.repr(parameter.default)}"

    return ", ".join(map(shown, signature_of(cls).parameters.values()))
