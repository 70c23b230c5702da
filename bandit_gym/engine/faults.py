"""Errors and warnings about a user's code."""

import traceback
import warnings
from pathlib import Path

from bandit_gym.errors import AgentError, CompileWarning
from bandit_gym.jit.layout import Uncompilable
from bandit_gym.source import FOLDER


class TaskEnded(BaseException):
    """A task has no more rounds, which is no fault. It passes a learner's `except Exception`."""


def fault(label: str, where: str, error: BaseException) -> AgentError:
    """An error that holds the traceback of the user's own frames, and survives pickling."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if FOLDER not in Path(frame.filename).parents
        and not frame.filename.endswith("contextlib.py")
    ]
    return AgentError(f"{label} failed in {where}:\n{''.join(report.format()).rstrip()}")


def reason_from(error: Exception) -> str:
    is_explained = isinstance(error, Uncompilable)
    return str(error) if is_explained else f"Only when compiled, it raises {error!r}"


def suggest_compiling(label: str) -> None:
    advice = "`bandit-gym check` tells whether @compiled would work, and how much it would gain"
    warnings.warn(f"{label} is taking long as plain Python. {advice}.", stacklevel=1)


def warn_of_python(label: str, reason: str) -> None:
    message = f"{label} will not compile, and runs as Python. {reason}"
    warnings.warn(message, CompileWarning, stacklevel=1)
