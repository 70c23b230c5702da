"""All that a release has made public stays. Run this file to print today's list."""

import argparse
import importlib
import inspect

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator
from support import ENV_IDS, ROOT, needs_rl, public_modules

from bandit_gym import Advice, Evaluation, Results, agents
from bandit_gym.catalog import class_named, registered
from bandit_gym.checkup import Checkup, Finding
from bandit_gym.cli import COMMANDS
from bandit_gym.theory import Design

MADE_BY_US = BaseException, Results, Advice, Evaluation, Design, Checkup, Finding


def described(name, value, by_position=True):
    """The name, and a line for each argument with its place and default."""
    yield name
    is_protocol = getattr(value, "_is_protocol", False)
    is_made_by_us = isinstance(value, type) and issubclass(value, MADE_BY_US)
    if not callable(value) or is_protocol or is_made_by_us:
        return
    for place, each in enumerate(inspect.signature(value).parameters.values()):
        if each.name.startswith("_"):
            continue
        where = f"{place}: " if by_position and each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({where}{each.replace(annotation=each.empty)})"


def surface():
    for path in public_modules():
        module = importlib.import_module(path)
        for name in module.__all__:
            yield from described(f"{path}.{name}", getattr(module, name))
    for result in (Results, Advice, Evaluation):
        for name, member in vars(result).items():
            if not name.startswith("_"):
                yield from described(f"bandit_gym.{result.__name__}.{name}", member)
    yield from described("bandit_gym.agents.rl.SB3VecEnv", agents.rl.SB3VecEnv)
    for name in sorted(registered()):
        yield f"agent {name} is {class_named(name).__name__}"
    for env_id in ENV_IDS:
        task_class = load_env_creator(gym.spec(env_id).kwargs["task_class"])
        yield from described(env_id, task_class, by_position=False)
    for command, module in COMMANDS.items():
        module.add_arguments(parser := argparse.ArgumentParser(add_help=False))
        for action in parser._actions:
            yield f"bandit-gym {command} {' '.join(action.option_strings) or action.dest.upper()}"


@needs_rl
def test_nothing_public_has_gone_or_changed():
    promised = (ROOT / "tests/public_surface.txt").read_text().splitlines()
    assert sorted(set(promised) - set(surface())) == []


@needs_rl
def test_all_that_is_public_is_listed():
    promised = (ROOT / "tests/public_surface.txt").read_text().splitlines()
    assert sorted(set(surface()) - set(promised)) == []


if __name__ == "__main__":
    print(*dict.fromkeys(surface()), sep="\n")
