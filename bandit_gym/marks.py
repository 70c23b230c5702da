"""The decorators that tell the compiler about a class or function. They load no compiler."""

from collections.abc import Callable
from typing import Any, TypeVar

from bandit_gym.errors import InputError

Class = TypeVar("Class", bound=type)
Method = TypeVar("Method", bound=Callable[[Any], None])
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(cls: Class) -> Class:
    """Mark a class to run inside the compiled loop. Called from Python, it is unchanged.

    `reset` always runs as Python. `act`, `update` and what they call may use Python's loops and
    comprehensions, NumPy, SciPy's special functions and the generator. Their fields may be numbers,
    arrays, lists, deques, None until first use, or objects of marked classes. A class that will not
    compile runs as Python, with a warning that names the line. A subclass needs its own mark.
    """
    if not isinstance(cls, type):
        raise InputError(f"@compiled marks a class, and takes no arguments; got {cls!r}")
    cls.__compiled__ = True  # type: ignore[attr-defined]
    return cls


def between_rounds(method: Method) -> Method:
    """Mark a method of a compiled class as rare, heavy work that stays in Python.

    It takes no arguments. The compiled loop steps out to call it only once `update` or `act` has
    returned, and then repeats that `act`. So call it last in `update`, or from an `act` that is
    safe to repeat.
    """
    if not callable(method):
        raise InputError(f"@between_rounds marks a method, and takes no arguments; got {method!r}")
    method.__between_rounds__ = True  # type: ignore[attr-defined]
    return method


def compiled_as(overload: Callable[..., Any]) -> Callable[[Function], Function]:
    """Have compiled code call `overload`, which must give the same results, for a function."""

    def mark(function: Function) -> Function:
        function.__overload__ = overload  # type: ignore[attr-defined]
        return function

    return mark


def called_in_python(function: Function) -> Function:
    """Have compiled code call Python for a function, which takes one tuple and returns None."""
    function.__called_in_python__ = True  # type: ignore[attr-defined]
    return function


def is_compiled(value: object) -> bool:
    """Whether the value's own class is marked `@compiled`."""
    return "__compiled__" in vars(type(value))


def is_deferring(root: object) -> bool:
    """Whether a `between_rounds` method waits to be called. In Python it has been already."""
    return False
