"""Agents by name: our own, and those that other packages add as entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.registry import ADAPTERS, DECLARED, Declaration


def adapted(given: object) -> object:
    """The object inside its adapter, if it has one."""
    declarations()
    bases = (f"{cls.__module__}.{cls.__qualname__}" for cls in type(given).__mro__)
    return next((ADAPTERS[base](given) for base in bases if base in ADAPTERS), given)


@cache
def declarations() -> dict[str, Declaration]:
    """The built-in agents, which declare themselves when they are imported."""
    import bandit_gym.agents  # noqa: F401

    return DECLARED


@cache
def plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="bandit_gym.agents")}


def registered() -> list[str]:
    """Every name, the built-in ones first."""
    return list(dict.fromkeys([*sorted(declarations()), *plugins()]))


def class_named(name: str) -> Any:
    """The class registered under a name. A built-in one wins over another package's."""
    if name in declarations():
        return declarations()[name].cls
    if name in plugins():
        return plugins()[name].load()
    raise InputError(
        f"unknown agent {name!r}{did_you_mean(name, registered())} See bandit-gym list"
    )
