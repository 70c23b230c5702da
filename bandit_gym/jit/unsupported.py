"""Code that Numba would compile in silence to something that Python does not do."""

import dis
import itertools
import operator
import random
from types import FunctionType
from typing import Any

import numpy as np

from bandit_gym.jit.fingerprint import nested, surroundings
from bandit_gym.jit.layout import Uncompilable

KIND_RANK = {"Boolean": 0, "Integer": 1, "IntegerLiteral": 1, "Float": 2, "Complex": 3}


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


def refuse_lossy_integers(compiled: Any) -> None:
    """Look through a compiled function's typed steps for an integer that cannot hold its value."""
    for result in compiled.overloads.values():
        notes = result.type_annotation
        for block in notes.blocks.values():
            for step in block.body:
                if problem := narrowing(step, notes) or integer_power(step, notes):
                    raise Uncompilable(f"{step.loc.filename}, line {step.loc.line}: {problem}")


def rank(kind: Any) -> int | None:
    return KIND_RANK.get(type(kind).__name__)


def narrowing(step: Any, notes: Any) -> str | None:
    if type(step).__name__ != "SetAttr":
        return None
    field, given = notes.calltypes[step].args[1], notes.typemap[step.value.name]
    ranks = rank(field), rank(given)
    if ranks[0] is None or ranks[1] is None or ranks[0] >= ranks[1]:
        return None
    return f"{step.attr!r} starts as {field} and is given {given}; start it as that, as 0.0 for 0"


def integer_power(step: Any, notes: Any) -> str | None:
    """2 ** -j would be 0, and t ** 4 would overflow within a long run."""
    expression = getattr(step, "value", None)
    if getattr(expression, "op", "") not in ("binop", "inplace_binop") or expression is None:
        return None
    if expression.fn not in (operator.pow, operator.ipow):
        return None
    base, exponent = (notes.typemap[side.name] for side in (expression.lhs, expression.rhs))
    if rank(base) != 1 or rank(exponent) != 1 or getattr(exponent, "literal_value", None) == 2:
        return None
    return "a power of an integer can overflow or round to 0; make the base a float, as in 2.0 ** j"
