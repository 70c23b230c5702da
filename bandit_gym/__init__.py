"""Bandit tasks as Gymnasium environments, and races between agents on them.

Importing the package registers the environment ids. The rest loads on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

from bandit_gym.engine.seeds import run_seeds
from bandit_gym.envs.ids import register_all, register_task
from bandit_gym.errors import AgentError, CannotPlay, CompileWarning, DataWarning, InputError
from bandit_gym.protocol import (
    Agent,
    BetaPrior,
    GridPrior,
    Learner,
    NormalPrior,
    Problem,
    between_rounds,
    compiled,
)

if TYPE_CHECKING:
    from bandit_gym import theory
    from bandit_gym.advice.advising import advise
    from bandit_gym.advice.result import Advice
    from bandit_gym.api import Results, compare, load
    from bandit_gym.checkup import check

__all__ = [
    "Advice",
    "Agent",
    "AgentError",
    "BetaPrior",
    "CannotPlay",
    "CompileWarning",
    "DataWarning",
    "GridPrior",
    "InputError",
    "Learner",
    "NormalPrior",
    "Problem",
    "Results",
    "advise",
    "between_rounds",
    "check",
    "compare",
    "compiled",
    "load",
    "register_task",
    "run_seeds",
    "theory",
]

register_all()


def __getattr__(name: str) -> Any:
    if name == "theory":
        return importlib.import_module("bandit_gym.theory")
    if name == "check":
        return importlib.import_module("bandit_gym.checkup").check
    if name == "advise":
        return importlib.import_module("bandit_gym.advice.advising").advise
    if name == "Advice":
        return importlib.import_module("bandit_gym.advice.result").Advice
    if name in __all__:
        return getattr(importlib.import_module("bandit_gym.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
