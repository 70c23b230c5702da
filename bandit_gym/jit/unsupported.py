"""Code that Numba would compile in silence to something that Python does not do."""

import dis
import itertools
import random
from types import FunctionType
from typing import Any

import numpy as np
from numba import types

from bandit_gym.jit.extension import Deque, Step
from bandit_gym.jit.fingerprint import nested, surroundings
from bandit_gym.jit.guards import Guard, guard_for
from bandit_gym.jit.layout import Uncompilable

RANKS = types.Boolean, types.Integer, types.Float, types.Complex
ON_SETS = {"len", "contains", "add", "discard", "remove", "sorted", "min", "max", "bool", "not_"}
ON_SETS |= {"sub", "and_", "or_", "eq", "ne"}
WIDE = types.int64, types.float64, types.complex128
WIDENINGS = {"int", "float", "len", "astype"}
READS = {"getattr", "getitem", "_getitem", "getiter", "exhaust_iter", "build_tuple", "return"}
MOVES = {"var", "phi", "cast", "return", "getattr", "branch", "build_tuple", "build_list"}


def refuse_global_generators(function: FunctionType) -> None:
    """Compiled, they draw from a hidden state of Numba's that no seed reaches."""
    scope = surroundings(function)
    for code in nested(function.__code__):
        for step, following in itertools.pairwise(dis.get_instructions(code)):
            value = scope.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
            if (
                value is random
                or value is np.random
                or (value is np and following.argval == "random")
                or isinstance(
                    getattr(value, "__self__", None), random.Random | np.random.RandomState
                )
            ):
                line = step.positions.lineno if step.positions else code.co_firstlineno
                raise Uncompilable(
                    f"{code.co_filename}, line {line}: it uses a global random generator;"
                    " draw from the rng that reset() is given"
                )


def check(step: Step, is_users: bool) -> Guard | None:
    """Refuse one typed step of a function if Python would do otherwise, or guard it if it may."""
    if step.operation not in MOVES:
        refuse_other_results(step)
    if is_users:
        refuse_narrow_numbers(step)
    return guard_for(step) if is_users else None


def refuse_narrow_numbers(step: Step) -> None:
    """NumPy computes in a narrow dtype where Numba widens it, so such numbers may only be read."""
    if narrow := next(filter(None, map(narrow_part, step.given)), None):
        is_copy = step.operation in ("var", "phi", "cast") and narrow_part(step.result) == narrow
        is_store = "setitem" in step.operation and narrow == types.float32 == step.given[0].dtype
        if not (is_copy or is_store or step.name in WIDENINGS or step.operation in READS):
            raise Uncompilable(
                f"compiled arithmetic on {narrow} is not NumPy's; use float64 or int64"
            )


def narrow_part(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return next(filter(None, map(narrow_part, kind)), None)
    if isinstance(kind, types.Number):
        return None if types.unliteral(kind) in WIDE else kind
    if isinstance(kind, types.Optional):
        return narrow_part(kind.type)
    return narrow_part(kind.dtype) if isinstance(kind, types.Array | types.List) else None


def refuse_other_results(step: Step) -> None:
    if step.operation == "setattr":
        field, given = step.wanted[1], step.given[1]
        is_array = isinstance(field, types.Array) and isinstance(given, types.Array)
        if field.dtype != given.dtype if is_array else is_narrower(field, given):
            raise Uncompilable(
                f"{step.name!r} starts as {field} and is given {given}; start it as that, as 0.0"
                " for 0"
            )
    first = step.given[0]
    if isinstance(first, types.List | types.DictType) and (
        any(map(is_narrower, step.wanted[1:], step.given[1:]))
        or (step.operation == "setitem" and is_narrower(item_of(first), step.given[2]))
    ):
        raise Uncompilable(
            f"a list or dict of {item_of(first)} is given {step.given[-1]}; start it with that"
            " type, as in [0.0] * n for floats"
        )
    if isinstance(first, Deque) and step.operation == "inplace_binop":
        raise Uncompilable("this operator on a deque does not compile; call append")
    if any(isinstance(kind, types.Set) for kind in step.given) and step.name not in ON_SETS:
        raise Uncompilable("a compiled set has another order than Python's; use a list")
    if step.name == "invert" and isinstance(first, types.Boolean):
        raise Uncompilable("~ is one thing for Python's bool and another for NumPy's; write not")
    is_power = step.name in ("pow", "ipow") and step.operation.endswith("binop")
    if is_power and all(isinstance(kind, types.Integer) for kind in step.given):  # noqa: SIM102
        if getattr(step.given[1], "literal_value", None) != 2:
            raise Uncompilable(
                "a power of an integer can overflow or round to 0; make the base a float, as in"
                " 2.0 ** j"
            )


def item_of(container: Any) -> Any:
    return container.value_type if isinstance(container, types.DictType) else container.dtype


def is_narrower(wanted: Any, given: Any) -> bool:
    """Whether a number, or one in a tuple or list, would lose by the cast."""
    wanted, given = (
        each.type if isinstance(each, types.Optional) else each for each in (wanted, given)
    )
    if isinstance(wanted, types.BaseTuple) and isinstance(given, types.BaseTuple):
        return any(map(is_narrower, wanted, given))
    if isinstance(given, types.List | types.Array) and isinstance(
        wanted, types.List | types.Number
    ):
        return is_narrower(getattr(wanted, "dtype", wanted), given.dtype)
    sizes = size_of(wanted), size_of(given)
    return all(sizes) and sizes[0] < sizes[1]


def size_of(kind: Any) -> tuple[int, ...]:
    ranks = [rank for rank, each in enumerate(RANKS) if isinstance(kind, each)]
    return (*ranks, getattr(kind, "bitwidth", 1)) if ranks else ()
