"""The command that plays a race again."""

import shlex
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.race.plan.defaults import chosen_arguments
from bandit_gym.race.plan.sweep import RULES


def command_for(experiment: dict[str, Any]) -> str:
    """A shell command or, if the race had objects or labels of its own, a call of `compare`."""
    texts = {agent["label"]: agent["text"] for agent in experiment["agents"]}
    settings = {name: experiment[name] for name in ("horizon", "runs", "rl_runs", "seed")}
    settings = {name: value for name, value in settings.items() if value is not None}
    settings |= {
        name: experiment[name] for name in RULES if experiment[name] not in (None, RULES[name])
    }
    if experiment["checkpoints"] != "linear":
        settings["checkpoints"] = experiment["checkpoints"]
    env, env_kwargs, sweep = experiment["env"], chosen_arguments(experiment), experiment["sweep"]
    has_objects = any(str(each).startswith("<") for each in (env, *env_kwargs.values()))
    if has_objects or any(label != text for label, text in texts.items()):
        agents = {label: text or "<your object>" for label, text in texts.items()}
        keywords = {"env_kwargs": env_kwargs, "sweep": sweep, "problem": experiment["problem"]}
        given = settings | {name: value for name, value in keywords.items() if value}
        arguments = ", ".join(f"{name}={value!r}" for name, value in given.items())
        return f"bandit_gym.compare({env!r}, {agents!r}, {arguments})"
    words = ["bandit-gym", "train", "--env", env, "--agents", *texts]
    for option, values in (("--env-kwargs", env_kwargs), ("--sweep", sweep)):
        if values:
            words += [option, *(f"{name}={as_typed(value)}" for name, value in values.items())]
    for name, value in settings.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


def as_typed(value: object) -> str:
    is_bare = isinstance(value, str) and value == value.strip() and literal_or_text(value) is value
    return str(value) if is_bare else repr(value)
