# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""Tests, made as users' code runs, that a step has Python's result. If not, Python plays the run.

Each test takes the values that the step reads, and then its result. A few steps are replaced.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import register_jitable

from bandit_gym.jit.extension import Scalar, Step
from bandit_gym.jit.rewrites import in_order, power, power_of_arrays

Guard: TypeAlias = tuple[Any, str] | Callable[..., Any]
"""A test and what to say if it fails, or a function that gives Python's result."""

# It is a little under 2**63, since results are estimated in floats.
LARGEST, LARGEST_EXACT = 2.0**63 - 2.0**13, 2**53
TOO_LARGE = "an integer does not fit in 64 bits; use floats, as in float(t) * t"
NO_FRACTIONS = "NumPy's integers have no negative powers; make the base a float, as in 2.0 ** -j"
UNORDERED = "it sorts a NaN, which has no place in an order"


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
def has_no_nan(items, *others):
    found = False
    for item in items:
        found |= item != item  # as a tuple that holds a NaN is, too
    return not found


@register_jitable
def result_has_no_nan(*values):
    return has_no_nan(values[-1])


@register_jitable
def keys_have_no_nan(keyed, reverse, result):
    return has_no_nan(keyed[1])


@register_jitable
def equals_itself(items, other, *others):
    return other == other


@register_jitable
def numpys_power(base, exponent):
    return power_of_arrays(base, exponent)


@register_jitable
def powers_agree(base, exponent, is_negative, place, result):
    return numpys_power(base, exponent) == result or math.isnan(result)


@register_jitable
def is_no_fraction(base, exponent, is_negative, place, result):
    return exponent >= 0


@register_jitable
def reach(array):
    """At least the distance in bytes from an array's first entry to any other."""
    total = 0
    for axis in range(array.ndim):
        total += array.shape[axis] * abs(array.strides[axis])
    return total


@cache
def without_overlap(operator):
    """NumPy reads all of an operand before it writes to the same memory, and Numba does not."""

    def in_place(target, operand):
        distance = abs(np.intp(target.ctypes.data) - np.intp(operand.ctypes.data))
        is_near = distance < reach(target) + reach(operand)
        return operator(target, operand.copy() if is_near else operand)

    in_place.__qualname__ = f"{operator.__name__}_without_overlap"
    return register_jitable(in_place)


@register_jitable
def rounds_one_way(x, digits, result):
    """Python's float is rounded exactly. NumPy's is first scaled, which may make it a tie."""
    scaled = abs(x) * 10.0**digits
    is_false_tie = scaled % 1 == 0.5 and x * 2.0 ** (digits + 1) % 1 != 0
    return not math.isfinite(x) or (0 <= digits <= 22 and scaled < 2**52 and not is_false_tie)


ON_INTEGERS = {"add": sum_fits, "sub": difference_fits, "mul": product_fits, "truediv": are_exact}
ON_INTEGERS |= {"lshift": left_shift_fits, "rshift": count_fits}
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
SEARCHES = ("contains", "count", "equal", *COMPARISONS)


def sort_of(kind: Any) -> str:
    """NumPy's letter for a kind of number."""
    letters = {"b": types.Boolean, "i": types.Integer, "f": types.Float}
    kind = kind.type if isinstance(kind, types.Optional) else kind
    return next((letter for letter, each in letters.items() if isinstance(kind, each)), "?")


def guard_for(step: Step) -> Guard | None:
    """The test that a step needs, if any."""
    given, result = "".join(map(sort_of, step.given)), sort_of(step.result)
    is_search = step.name in SEARCHES and step.operation != "getattr"
    if is_search and isinstance(step.given[0], types.List | types.BaseTuple):
        # Python takes an item to equal the very same object.
        is_plain = not isinstance(step.given[1], types.Array | types.Optional | types.NoneType)
        return (equals_itself, "it looks for a NaN; test with math.isnan") if is_plain else None
    if "binop" in step.operation:
        name = step.name.removeprefix("i") if step.operation == "inplace_binop" else step.name
        are_arrays = all(isinstance(kind, types.Array) for kind in step.given)
        if step.operation == "inplace_binop" and are_arrays and name not in ("lshift", "rshift"):
            return without_overlap(step.function)  # type: ignore[no-any-return]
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
        if step.function is sorted:
            return result_has_no_nan, UNORDERED
        if step.function is in_order:
            return keys_have_no_nan, UNORDERED
        if step.name == "sort" and isinstance(step.given[0], types.List):
            return has_no_nan, UNORDERED
        if step.function is power and (given[:2], result) == ("ii", "f"):
            is_numpys = max(step.scalars) >= Scalar.MAYBE_NUMPYS
            return (is_no_fraction, NO_FRACTIONS) if is_numpys else None
        if step.function is power and given[:2] in ("if", "fi"):
            return guard_for_power(dict(zip(given[:2], step.scalars, strict=False)))
        if step.function is round and len(given) == 2:
            return rounds_one_way, "Python and NumPy may round this two ways; write np.round(x, n)"
        if getattr(step.function, "__module__", "") == "math" and result == "f":
            return is_in_domain, f"math.{step.name} has no finite result"
    return None


def guard_for_power(scalars: dict[str, Scalar]) -> Guard | None:
    """NumPy's integer and Python's float meet in `np.power`, and any other pair in C's `pow`."""
    if scalars["i"] < Scalar.MAYBE_NUMPYS or scalars["f"] == Scalar.NUMPYS:
        return None
    if scalars == {"i": Scalar.NUMPYS, "f": Scalar.PYTHONS_CONSTANT}:
        return numpys_power  # type: ignore[no-any-return]
    return (
        powers_agree,
        "NumPy's integers round a power otherwise; write float(...) around this one",
    )
