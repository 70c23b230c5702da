"""From what the user gave to the thing to examine."""

import copy
import inspect
from collections.abc import Collection
from numbers import Number
from os import PathLike
from typing import Any

from bandit_gym.checkup.findings import Fault
from bandit_gym.checkup.methods import has
from bandit_gym.errors import AgentError, InputError
from bandit_gym.race.plan.agent_text import TEXT, find_class, missing_methods, parse_agent


def agent_from(given: object) -> Any:
    """An object of our own. If a text names a class that lacks a method, that class."""
    if isinstance(given, str):
        return built_from(given)
    if isinstance(given, type):
        raise InputError(f"pass an object, {given.__name__}(), not the class {given.__name__}")
    is_data = given is None or isinstance(given, Number | Collection | PathLike)
    if (is_data or inspect.isroutine(given)) and not any(
        has(given, name) for name in ("act", "act_batch", "learn")
    ):
        raise InputError(f"check takes one agent, or a text such as 'mine.py:Mine'; got {given!r}")
    return copy_of(given)


def built_from(text: str) -> Any:
    try:
        return parse_agent(text).build()
    except AgentError as error:
        raise Fault("play", str(error)) from None
    except InputError:
        if (match := TEXT.fullmatch(text.strip())) and missing_methods(
            cls := find_class(match[1])[0]
        ):
            return cls
        raise


def copy_of(agent: object) -> Any:
    try:
        return copy.deepcopy(agent)
    except Exception as error:
        raise Fault(
            "play",
            f"A race copies the agent for each run, and copying it raises {error!r}."
            " Keep only settings in __init__, and make the rest in reset.",
        ) from None
