"""An agent's own settings, as the numbers and short texts that a results folder keeps."""

from contextlib import suppress
from typing import Any

import numpy as np

from bandit_gym.arguments import literal_or_text, signature_of
from bandit_gym.race.plan.agent_text import KEYWORD, TEXT, split_arguments
from bandit_gym.race.plan.entry import Entry
from bandit_gym.race.plan.sweep import changes_task
from bandit_gym.source import is_ours

LONGEST = 200


def settings_of(entry: Entry) -> dict[str, Any]:
    """Its arguments with their defaults, and a learner's preset. What is None is left out."""
    agent, defaults = entry.agent, {}
    with suppress(TypeError, ValueError):  # it has no signature
        parameters = signature_of(type(agent)).parameters.values()
        defaults = {p.name: None if p.default is p.empty else p.default for p in parameters}
    found = defaults if entry.text else held(agent, list(defaults))
    if not is_ours(type(agent).__module__):
        # A text that the user did not type for this race may be a key to some service.
        found = {name: each for name, each in found.items() if isinstance(each, float | int)}
    if entry.text:
        found |= typed(entry.text, list(defaults))
        # A swept value has a column of its own, and the default does not hold.
        swept = {name.rpartition(".")[2] for name in entry.swept if not changes_task(name)}
        found = {name: each for name, each in found.items() if name not in swept}
    if is_ours(getattr(getattr(type(agent), "settings", None), "__module__", "")):
        found |= of_learner(agent.settings(entry.task.problem), agent.overrides)
    return {name: shown for name, each in found.items() if (shown := brief(each)) is not None}


def held(agent: object, names: list[str]) -> dict[str, Any]:
    """The arguments that an object keeps under their names."""
    fields = getattr(agent, "__dict__", {})
    return {name: fields.get(f"given_{name}", fields.get(name)) for name in names}


def typed(text: str, names: list[str]) -> dict[str, Any]:
    """The arguments in an agent's text. An inner agent stays a text."""
    match, found = TEXT.fullmatch(text.strip()), {}
    for place, argument in enumerate(split_arguments(match[2] or "") if match else []):
        if keyword := KEYWORD.fullmatch(argument):
            found[keyword[1]] = literal_or_text(keyword[2])
        elif place < len(names):
            found[names[place]] = literal_or_text(argument)
    return found


def of_learner(settings: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """What the library gets. A preset's schedule is a function of the share of the run to come."""
    found = {name: each for name, each in settings.items() if name != "policy_kwargs"}
    for name in [name for name, each in found.items() if callable(each) and name not in given]:
        found[f"{name}_at_start"] = found.pop(name)(1.0)
    return found | dict(settings.get("policy_kwargs") or {})


def brief(value: Any) -> str | float | None:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or (isinstance(value, int | float) and abs(value) < 1e300):
        return value
    if isinstance(value, str | int | float | list | tuple | dict):
        return str(value)[:LONGEST] if " at 0x" not in str(value) else type(value).__name__
    return str(getattr(value, "__name__", type(value).__name__))
