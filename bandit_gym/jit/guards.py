# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""Tests, made as users' code runs, that a step has Python's result. If not, Python plays the run.

Each test takes the values that the step reads, and then its result.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import register_jitable

from bandit_gym.jit.extension import Step

Guard: TypeAlias = tuple[Any, str]
"""A test, and what to say if it fails."""

# It is a little under 2**63, since results are estimated in floats.
LARGEST, LARGEST_EXACT = 2.0**63 - 2.0**13, 2**53
TOO_LARGE = "an integer does not fit in 64 bits; use floats, as in float(t) * t"


@register_jitable
def sum_fits(a, b, result):
    return abs(float(a) + float(b)) < LARGEST


@register_jitable
def difference_fits(a, b, result):
    return abs(float(a) - float(b)) < LARGEST


@register_jitable
def product_fits(a, b, result):
    return abs(float(a) * float(b)) < LARGEST


@register_jitable
def left_shift_fits(a, b, result):
    return 0 <= b < 63 and abs(float(a) * float(1 << b)) < LARGEST


@register_jitable
def count_fits(a, b, result):
    return np.all((b >= 0) & (b < 64))


@register_jitable
def total_fits(items, *others):
    size = abs(float(others[0])) if len(others) > 1 else 0.0
    for item in items:
        size += abs(float(item))
    return size < LARGEST


@register_jitable
def fits(x, result):
    return abs(float(x)) < LARGEST


@register_jitable
def entry_fits(array, index, x):
    return abs(x) < LARGEST


@register_jitable
def are_exact(a, b, result):
    return max(abs(a), abs(b)) <= LARGEST_EXACT


@register_jitable
def are_apart_or_exact(a, b, result):
    return float(a) != float(b) or abs(float(a)) < LARGEST_EXACT


@register_jitable
def are_not_both(a, b, result):
    return not (a and b)


@register_jitable
def is_in_domain(*values):
    x, y, result = float(values[0]), float(values[-2]), values[-1]
    if math.isnan(result):
        return math.isnan(x) or math.isnan(y)
    return math.isfinite(result) or math.isinf(x) or math.isinf(y)


@register_jitable
def has_no_nan(*values):
    found = False
    for item in values[-1]:
        found |= math.isnan(item)
    return not found


@register_jitable
def rounds_one_way(x, digits, result):
    """Python's float is rounded exactly. NumPy's is first scaled, which may make it a tie."""
    scaled = abs(x) * 10.0**digits
    is_false_tie = scaled % 1 == 0.5 and x * 2.0 ** (digits + 1) % 1 != 0
    return not math.isfinite(x) or (0 <= digits <= 22 and scaled < 2**52 and not is_false_tie)


ON_INTEGERS = {"add": sum_fits, "sub": difference_fits, "mul": product_fits, "truediv": are_exact}
ON_INTEGERS |= {"lshift": left_shift_fits, "rshift": count_fits}
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


def sort_of(kind: Any) -> str:
    """NumPy's letter for a kind of number."""
    letters = {"b": types.Boolean, "i": types.Integer, "f": types.Float}
    kind = kind.type if isinstance(kind, types.Optional) else kind
    return next((letter for letter, each in letters.items() if isinstance(kind, each)), "?")


def guard_for(step: Step) -> Guard | None:
    """The test that a step needs, if any."""
    given, result = "".join(map(sort_of, step.given)), sort_of(step.result)
    if "binop" in step.operation:
        name = step.name.removeprefix("i") if step.operation == "inplace_binop" else step.name
        if given == "bb" and name == "add":
            return are_not_both, "True + True is 2 in Python and True in NumPy; write int(...)"
        if given in ("ii", "ib", "bi") and name in ON_INTEGERS:
            return ON_INTEGERS[name], TOO_LARGE
        if name in ("lshift", "rshift"):
            return count_fits, TOO_LARGE
        if given in ("if", "fi") and name in COMPARISONS:
            return are_apart_or_exact, "an integer past 2**53 is compared with a float"
    elif "setitem" in step.operation and isinstance(step.given[0], types.Array):
        if (sort_of(step.given[0].dtype), given[-1]) == ("i", "f"):
            return entry_fits, TOO_LARGE
    elif step.operation == "call":
        if (given, result) == ("f", "i"):
            return fits, TOO_LARGE
        if step.function is sum and result == "i":
            return total_fits, TOO_LARGE
        if step.function is sorted and sort_of(step.result.dtype) == "f":
            return has_no_nan, "it sorts a NaN, which has no place in an order"
        if step.function is round and len(given) == 2:
            return rounds_one_way, "Python and NumPy may round this two ways; write np.round(x, n)"
        if getattr(step.function, "__module__", "") == "math" and result == "f":
            return is_in_domain, f"math.{step.name} has no finite result"
    return None
