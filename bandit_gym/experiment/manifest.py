"""The contents of `experiment.json`, and which changes to it a folder can take."""

import os
import platform
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from bandit_gym.engine.fingerprint import fingerprint
from bandit_gym.experiment.race import Race

FORMAT = 1
PACKAGES = ("bandit-gym", "gymnasium", "numpy", "scipy", "numba", "stable-baselines3", "torch")
FIXED_SETTINGS = ("env", "env_kwargs", "problem", "sweep", "horizon", "seed", "record")
LARGEST_LISTED = 10_000


def describe(race: Race) -> dict[str, Any]:
    tasks = list({entry.task: None for entry in race.entries})
    sweeps_horizon = any(name.removeprefix("env.") == "horizon" for name in race.sweep)
    is_one_horizon = len({task.horizon for task in tasks}) == 1 and not sweeps_horizon
    return {
        "format": FORMAT,
        "env": race.env,
        "env_kwargs": plain(race.env_kwargs),
        "problem": race.problem and repr(race.problem),
        "sweep": plain(race.sweep),
        "horizon": tasks[0].horizon if is_one_horizon else None,
        "runs": race.runs,
        "rl_runs": race.rl_runs,
        "seed": race.seed,
        "record": race.record,
        "compile": race.compile,
        "regret": tasks[0].regret_kind,
        "data_hash": " ".join(dict.fromkeys(task.digest for task in tasks)) or None,
        "agents": [
            {
                "label": each.label,
                "name": each.name,
                "text": each.text,
                "swept": plain(each.swept),
                "horizon": each.task.horizon,
                "runs": each.runs,
                "code_hash": each.code,
                "files": each.files,
            }
            for each in race.entries
        ],
        "versions": versions(),
    }


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def plain(value: Any) -> Any:
    """The value as JSON can hold it. What is too large or has no such form is described."""
    if isinstance(value, np.ndarray | np.generic):
        is_large = value.size > LARGEST_LISTED
        return f"<array {fingerprint(value)[:16]}>" if is_large else value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return plain(np.asarray(value)) if np.ndim(value) == 1 else f"<{type(value).__name__}>"


def conflict(old: Mapping[str, Any], new: Mapping[str, Any], played: Collection[str]) -> str | None:
    """Why `new` does not extend `old`, in which the agents `played` have results."""
    for name in FIXED_SETTINGS:
        if without_table(old[name]) != without_table(new[name]):
            return f"its {name} is {old[name]!r}, not {new[name]!r}"
    if old["data_hash"] != new["data_hash"]:
        return "its table had other contents, or its task other code"
    now = {agent["name"]: agent for agent in new["agents"]}
    for before in (agent for agent in old["agents"] if agent["name"] in played):
        label = before["name"]
        if label not in now:
            return f"it also has the agent {label!r}"
        if now[label]["runs"] < before["runs"]:
            return f"it has {before['runs']:,} runs of {label!r}, not {now[label]['runs']:,}"
        if any(now[label][key] != before[key] for key in ("code_hash", "files")):
            return f"the code or arguments of {label!r} have changed since"
    return None


def without_table(setting: Any) -> Any:
    """A table is known by its contents, so it may move."""
    return {**setting, "data": None} if isinstance(setting, dict) else setting
