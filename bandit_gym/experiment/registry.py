"""Agents by name: the built-in ones and other packages' come in by the same entry points."""

import importlib.util
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from bandit_gym.errors import InputError, did_you_mean

GROUP = "bandit_gym.agents"
OUR_AGENTS = Path(__file__).resolve().parents[2] / "agents"


@cache
def registered() -> dict[str, EntryPoint]:
    """Every registered name. A built-in one wins over another package's."""
    points = sorted(entry_points(group=GROUP), key=is_built_in)
    return {point.name: point for point in points}


def is_built_in(point: EntryPoint) -> bool:
    return point.dist is not None and point.dist.name == "bandit-gym"


def class_named(name: str) -> Any:
    """The class registered under a name."""
    if name not in registered():
        if name.endswith(".py"):
            raise InputError(f"name the class in the file too, as in '{name}:MyAgent'")
        raise InputError(
            f"unknown agent {name!r}{did_you_mean(name, registered())} See bandit-gym list"
        )
    if is_built_in(registered()[name]):
        require_our_agents()
    return registered()[name].load()


def require_our_agents() -> None:
    """Explain it if `import agents` would find another package."""
    spec = importlib.util.find_spec("agents")
    found = Path(spec.origin).resolve() if spec and spec.origin else None
    if found == OUR_AGENTS / "__init__.py" and hasattr(importlib.import_module("agents"), "UCB"):
        return
    raise InputError(
        f"the built-in agents are hidden by another package named 'agents', at {found}."
        " Rename it or run from another folder; if it is openai-agents, use a separate"
        " virtual environment"
    )
