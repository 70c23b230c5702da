"""Checks on the values that users pass. Each returns the value in one plain type."""

import ast
import copy
import inspect
import math
import numbers
import reprlib
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bandit_gym.errors import InputError, did_you_mean

LARGEST = 1e100  # so that squares and sums stay finite

Choice = TypeVar("Choice", bound=str)
Built = TypeVar("Built")


def number(
    name: str,
    value: object,
    *,
    least: float = -math.inf,
    most: float = math.inf,
    above: float = -math.inf,
    below: float = math.inf,
) -> float:
    """A finite real number within the limits."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        if LARGEST < abs(value) < math.inf:  # type: ignore[operator]
            raise InputError(f"{name} must be at most {LARGEST:g} in size; got {value!r}")
        real = float(value)
        if least <= real <= most and above < real < below:
            return real
    limits = {"at least": least, "above": above, "at most": most, "below": below}
    wanted = " and".join(f" {word} {at:g}" for word, at in limits.items() if math.isfinite(at))
    raise InputError(f"{name} must be a finite number{wanted and ','}{wanted}; got {value!r}")


def whole(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """A whole number within the limits. `1e4` counts as one."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} can be at most {most:,}; got {int(value):,}")
    return int(value)


def flag(name: str, value: object) -> bool:
    """True or False, and nothing that merely converts: the text 'false' would be true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def one_of(name: str, value: object, choices: Sequence[Choice]) -> Choice:
    """One of a few words."""
    for choice in choices:
        if isinstance(value, str) and value == choice:
            return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def instance(name: str, value: Built, kind: Any, described: str) -> Built:
    """An object of a kind, which `described` names for the user."""
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {described}; got {reprlib.repr(value)}")
    return value


def by_name(name: str, value: Any) -> dict[str, Any]:
    """A copy of a dict whose keys are text. None is an empty one."""
    given = {} if value is None else dict(instance(name, value, Mapping, "a dict"))
    return {instance(f"each key of {name}", key, str, "text"): each for key, each in given.items()}


def array(
    name: str,
    value: ArrayLike,
    *,
    ndim: int = 1,
    any_size: bool = False,
    least: float = -math.inf,
    most: float = math.inf,
) -> NDArray[np.float64]:
    """A read-only copy of a non-empty list, or list of rows, of finite numbers."""
    shape = "a list of numbers" if ndim == 1 else "a list of equally long lists of numbers"
    misshapen = InputError(f"{name} must be {shape}, and not empty; got {reprlib.repr(value)}")
    try:
        if np.iscomplexobj(value):  # NumPy would drop the imaginary parts
            raise misshapen
        values = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise misshapen from None
    largest = np.finfo(np.float64).max if any_size else LARGEST
    if values.ndim != ndim or values.size == 0:
        raise misshapen
    is_valid = (max(least, -largest) <= values) & (values <= min(most, largest))
    if not is_valid.all():
        place = np.argwhere(~is_valid)[0]
        number(f"{name}{place.tolist()}", float(values[tuple(place)]), least=least, most=most)
    values.flags.writeable = False
    return values


def literal_or_text(text: str) -> Any:
    """The Python literal that the text spells, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError):
        return text


def refuse_unknown(owner: str, given: Collection[str], known: Collection[str]) -> None:
    """Refuse a misspelt argument name."""
    for name in given:
        if name not in known:
            takes = f"It takes {', '.join(known) or 'no arguments'}."
            raise InputError(f"{owner} has no argument {name!r}{did_you_mean(name, known)} {takes}")


def copy_for_a_run(owner: str, value: Built) -> Built:
    try:
        return copy.deepcopy(value)
    except Exception as error:
        raise InputError(
            f"each run needs its own copy of {owner}, which cannot be copied ({error}). Keep only"
            " settings in __init__, and make files, locks and the like in reset()"
        ) from None


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Its parameters, even if their annotations name what is imported only for type checkers."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)


def construct(
    owner: str, maker: Callable[..., Built], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Built:
    """Call `maker`, with a plain message if the arguments do not fit its signature."""
    signature = signature_of(maker)
    if all(each.kind is not each.VAR_KEYWORD for each in signature.parameters.values()):
        refuse_unknown(owner, kwargs, signature.parameters)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "no arguments"
        raise InputError(f"{owner}: {error}. It takes {takes}.") from None
    try:
        return maker(*args, **kwargs)
    except InputError as error:
        raise type(error)(f"{owner}: {error}") from None
