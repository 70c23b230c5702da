"""The command that plays a race again."""

import shlex
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.race.plan.defaults import chosen_arguments
from bandit_gym.settings import STORED, flag_of


def command_for(experiment: dict[str, Any]) -> str:
    """A shell command or, if the race had objects or labels of its own, a call of `compare`."""
    texts = {agent["label"]: agent["text"] for agent in experiment["agents"]}
    env, stored = experiment["env"], experiment | {"env_kwargs": chosen_arguments(experiment)}
    settings = {
        name: stored[name]
        for name, each in STORED.items()
        if name == "seed" or (name != "env" and stored[name] not in (None, {}, each.default))
    }
    has_objects = any(str(each).startswith("<") for each in (env, *stored["env_kwargs"].values()))
    lacks_a_flag = any(STORED[name].metadata["metavar"] is None for name in settings)
    if has_objects or lacks_a_flag or any(label != text for label, text in texts.items()):
        agents = {label: text or "<your object>" for label, text in texts.items()}
        arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
        return f"bandit_gym.compare({env!r}, {agents!r}, {arguments})"
    words = ["bandit-gym", "train", "--env", env, "--agents", *texts]
    for name, value in settings.items():
        words += [flag_of(name), *as_words(value)]
    return shlex.join(words)


def as_words(value: object) -> list[str]:
    """What follows a flag."""
    if isinstance(value, dict):
        return [f"{name}={as_typed(each)}" for name, each in value.items()]
    return [] if isinstance(value, bool) else [str(value)]


def as_typed(value: object) -> str:
    is_bare = isinstance(value, str) and value == value.strip() and literal_or_text(value) is value
    return str(value) if is_bare else repr(value)
