"""From a text such as `doubling(etc(m=5))`, `mine.py:Mine(c=2)` or `mine.py` to an agent.

Arguments are Python literals, priors or other agents' texts. Nothing is evaluated.
"""

import importlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from bandit_gym.arguments import construct, literal_or_text, signature_of
from bandit_gym.catalog import class_named, registered
from bandit_gym.engine.faults import fault
from bandit_gym.errors import AgentError, InputError, did_you_mean
from bandit_gym.protocol import BetaPrior, GridPrior, NormalPrior
from bandit_gym.race.plan.user_files import class_in, classes_in, load_class, load_file

AGENT_METHODS = ("reset", "act", "update")
BATCH_METHODS = ("reset", "act_batch", "update_batch")
WHAT_AN_AGENT_HAS = (
    "An agent has reset(problem, rng), act(observation) and"
    " update(observation, action, reward, next_observation)"
)
PRIORS = {each.__name__: each for each in (BetaPrior, NormalPrior, GridPrior)}
TEXT = re.compile(r"((?:[^(]|\([^():]*\))+?\.py(?::\w+)?|[^(]+?)\s*(?:\((.*)\))?", re.DOTALL)
KEYWORD = re.compile(r"(\w+)\s*=(?!=)\s*(.*)", re.DOTALL)
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", re.DOTALL)


@dataclass
class Recipe:
    """A class and its arguments."""

    text: str
    name: str
    cls: type
    files: dict[str, str]
    """Hashes of the user's files that it comes from."""
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)

    def build(self, swept: Mapping[str, Any] | None = None) -> Any:
        """The agent. `swept` has further arguments by names such as 'etc.m', at any depth."""
        swept = swept or {}

        def built(value: Any) -> Any:
            return value.build(swept) if isinstance(value, Recipe) else value

        kwargs = {name: built(value) for name, value in self.kwargs.items()}
        by_position = list(signature_of(self.cls).parameters)[: len(self.args)]
        for name in filter(self.is_target_of, swept):
            argument = name.rpartition(".")[2]
            if argument in kwargs or argument in by_position:
                raise InputError(
                    f"the sweep {name} would replace the {argument} that {self.name} is given"
                )
            kwargs[argument] = swept[name]
        try:
            return construct(self.name, self.cls, list(map(built, self.args)), kwargs)
        except (InputError, AgentError):
            raise
        except (Exception, SystemExit) as error:
            raise fault(self.name, "__init__()", error) from None

    def is_target_of(self, sweep: str) -> bool:
        is_file = self.name.endswith(".py")
        short_name = self.cls.__name__ if is_file else self.name.rpartition(":")[2]
        return sweep.rpartition(".")[0] in (self.name, short_name)

    def takes(self, sweep: str) -> bool:
        """Whether the sweep sets an argument of this agent, or of one inside it."""
        inner = (each for each in (*self.args, *self.kwargs.values()) if isinstance(each, Recipe))
        return self.is_target_of(sweep) or any(each.takes(sweep) for each in inner)


def parse_agent(text: str, cls: type | None = None) -> Recipe:
    match = TEXT.fullmatch(text.strip())
    if not match:
        raise InputError(
            f"cannot read the agent {text!r}: write a name, or name(arguments), as in 'etc(m=50)'"
        )
    recipe = Recipe(text, match[1], *((cls, {}) if cls else find_class(match[1])))
    if not cls:
        require_methods(recipe.name, recipe.cls)
    for argument in split_arguments(match[2] or ""):
        keyword = KEYWORD.fullmatch(argument)
        if keyword is None and recipe.kwargs:
            raise InputError(f"in {text!r}, {argument!r} needs a name, as in name={argument}")
        if keyword is None:
            recipe.args.append(value_of(argument, recipe))
        elif keyword[1] in recipe.kwargs:
            raise InputError(f"{text!r} sets {keyword[1]} twice")
        else:
            recipe.kwargs[keyword[1]] = value_of(keyword[2], recipe)
    return recipe


def split_arguments(text: str) -> list[str]:
    """Split at the commas that are outside all brackets and quotes."""
    arguments, depth = [""], 0
    for token in TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if token == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += token
    return [argument.strip() for argument in arguments if argument.strip()]


def value_of(text: str, owner: Recipe) -> Any:
    if (value := literal_or_text(text)) is not text:
        return value
    name = text.partition("(")[0].strip()
    if name not in (*registered(), *PRIORS) and not re.search(r"[\w)]:[A-Za-z_]|\.py\b", text):
        raise InputError(
            f"{owner.name}: {text!r} is neither a Python literal nor a known agent"
            f"{did_you_mean(name, registered())} Text needs quotes, as in schedule='squaring'"
        )
    inner = parse_agent(text, PRIORS.get(name))
    owner.files |= inner.files
    return inner


def find_class(name: str) -> tuple[type, dict[str, str]]:
    """The class that a name stands for, and the hashes of the user's files behind it."""
    if name.endswith(".py"):
        module, files = load_file(name)
        return only_agent_in(module, name), files
    home, _, class_name = name.rpartition(":")
    if home.endswith(".py"):
        return load_class(name)
    return class_in(import_module(home), home, class_name) if home else class_named(name), {}


def only_agent_in(module: ModuleType, file: str) -> type:
    """The agent that the file itself defines. If it has one class, that is taken to be meant."""
    own = [each for each in classes_in(module).values() if each.__module__ == module.__name__]
    own = list(dict.fromkeys(own))
    found = [each for each in own if not missing_methods(each)]
    if len(found or own) == 1:
        return (found or own)[0]
    if not found:
        raise InputError(f"{file} defines no agent. {WHAT_AN_AGENT_HAS}")
    names = [each.__name__ for each in found]
    raise InputError(
        f"{file} has the agents {', '.join(names)}; name one, as in '{file}:{names[-1]}'"
    )


def import_module(name: str) -> Any:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is no module's name; a file's name must end in .py")
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module {name!r}; for a file, write {name}.py") from None
        raise fault(name, "loading", error) from None


def missing_methods(agent: object) -> list[str]:
    """What a class or object lacks to be an `Agent` or a `BatchAgent`, unless it is a `Learner`."""
    missing = [name for name in methods_for(agent) if not callable(getattr(agent, name, None))]
    return [] if callable(getattr(agent, "learn", None)) else missing


def methods_for(agent: object) -> tuple[str, ...]:
    is_batch = not hasattr(agent, "act") and any(hasattr(agent, name) for name in BATCH_METHODS[1:])
    return BATCH_METHODS if is_batch else AGENT_METHODS


def require_methods(name: str, agent: object) -> None:
    if missing := missing_methods(agent):
        raise InputError(
            f"{name} is not an agent: it lacks {', '.join(missing)}. {WHAT_AN_AGENT_HAS}"
        )
