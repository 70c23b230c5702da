# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""What takes the place of a call or operator in users' code, so that it does as Python does."""

import math
import operator

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from bandit_gym.jit.elementwise import stub
from bandit_gym.jit.extension import Call, Inlined, Variable, opaque
from bandit_gym.jit.layout import Uncompilable
from bandit_gym.jit.numpy_calls import arrayed, numpys_own, stand_in

ARRAY_METHODS = {"sum", "mean", "std", "var", "max", "min", "argmax", "argmin", "argsort", "any"}
ARRAY_METHODS |= {"all", "argpartition", "trace", "cumsum", "prod", "dot", "clip", "round"}
DRAWS = {name for name in dir(np.random.Generator) if name[0] != "_"} - {"shuffle", "spawn"}
COMPARISONS = (operator.is_, operator.is_not, operator.not_, bool, operator.eq, operator.ne)
power_of_arrays = numpys_own(np.power)
IN_PLACE = (operator.iadd, operator.isub, operator.imul, operator.itruediv)
equal, power, to_list, operand_for = map(stub, ("equal", "power", "tolist", "operand_for"))
stored = stub("stored")


def rewritten(call, place):
    """Another call that does the same, or None. A method is its name, with its object first."""
    function, arguments, keywords = call
    if any(function is each for each in COMPARISONS):
        fields = [each for each in arguments if isinstance(each, Variable) and each.may_be_none()]
        if fields and function in (operator.eq, operator.ne):
            return Call(equal, [*arguments, function is operator.eq])
    elif function in (operator.pow, pow) and len(arguments) == 2:
        return raised(arguments[0], arguments[1], place)
    elif function is operator.ipow:
        return Call(stored, [arguments[0], raised(arguments[0], arguments[1], place)])
    elif function is math.pow:
        return Call(power, [*(Call(float, [each]) for each in arguments), False, place])
    elif function in IN_PLACE and getattr(arguments[1], "origin", None) == "list":
        return Call(function, [arguments[0], Call(operand_for, arguments)])
    elif function is zip and keywords == {"strict": True}:
        return Call(zip, [Call(as_long_as, [each, arguments[0]]) for each in arguments])
    elif function in (max, min) and len(arguments) == 1 and set(keywords) == {"key"}:
        return Call(
            extreme, [Call(Inlined(with_keys), [*arguments, keywords["key"]]), function is max]
        )
    elif function in (sorted, "sort") and "key" in keywords:
        pair = Call(Inlined(with_keys), [*arguments, keywords["key"]])
        ordered = Call(in_order, [pair, keywords.get("reverse", False)])
        return ordered if function is sorted else Call(refill, [*arguments, ordered])
    elif function in (np.clip, "clip") and len(arguments) == 3 and not keywords:
        # Numba's own ignores a bound that is NaN.
        values, low, high = (Call(arrayed, [each]) for each in arguments)
        clipped = Call(np.minimum, [Call(np.maximum, [values, low]), high])
        return library_call(call) if None in arguments else clipped
    elif function in REPLACED and not keywords:
        return Call(REPLACED[function], arguments)
    elif function is next and getattr(arguments[0], "origin", None) == "generator":
        return Call(first_or if arguments[1:] else first, arguments)
    elif isinstance(function, np.ufunc) and hasattr(np, function.__name__):
        # Arithmetic is left as it is, so that Numba can fuse it with the call.
        lists = [Call(arrayed, [each]) if may_be_list(each) else each for each in arguments]
        if set(keywords) - {"out"} or function.nout > 1:
            return Call(function, lists, keywords)
        result = Call(numpys_own(function), lists[: function.nin])
        targets = [*arguments[function.nin :], *keywords.values()]
        return Call(stored, [*targets, result]) if targets else result
    elif is_library_call(function):
        return library_call(call)
    return None


def may_be_list(argument):
    return isinstance(argument, Variable) and argument.origin not in ("arithmetic", "negation")


def is_library_call(function):
    if isinstance(function, str):
        return function in ARRAY_METHODS | DRAWS
    owner = getattr(function, "__self__", None)
    module = str(getattr(function, "__module__", None) or type(owner).__module__)
    if module.startswith("scipy") and getattr(function, "__name__", "") == "rvs":
        raise Uncompilable("SciPy's rvs does not compile; draw with a method of the rng")
    is_numpys = module.startswith("numpy") and "random" not in module
    is_function = hasattr(function, "__name__") and not isinstance(function, type)
    return (
        function in (operator.matmul, math.gamma, math.lgamma, math.hypot)
        or isinstance(function, np.ufunc)
        or (is_function and (is_numpys or module.startswith("scipy")))
    )


def library_call(call):
    values = [*call.arguments, *call.keywords.values()]
    names = [f"value_{place}" for place in range(len(values))]
    constants = {n: v for n, v in zip(names, values, strict=True) if not isinstance(v, Variable)}
    keywords = dict(zip(call.keywords, names[len(call.arguments) :], strict=True))
    function = stand_in(call.function, names[: len(call.arguments)], keywords, constants)
    return Call(function, [each for each in values if isinstance(each, Variable)])


def raised(base, exponent, place):
    is_negative = exponent.origin == "negation" if isinstance(exponent, Variable) else exponent < 0
    return Call(power, [base, exponent, is_negative, place])


@overload(power, prefer_literal=True)
def choose_power(base, exponent, is_negative, place):
    """Numba multiplies where Python calls C's `pow`, and lets an integer overflow or round to 0."""
    if not isinstance(is_negative, types.Literal):
        return None
    too_large = f"{place.literal_value}: a power of an integer is a fraction or past 2**63;"
    too_large += " make the base a float, as in 2.0 ** j"
    not_real = f"{place.literal_value}: a power is no finite real number; keep its base in range"
    kinds = {types.unliteral(base), types.unliteral(exponent)}
    kinds = {types.int64 if kind == types.boolean else kind for kind in kinds}
    if kinds == {types.int64} and not is_negative.literal_value:

        def of_integers(base, exponent, is_negative, place):
            if exponent < 0 or abs(float(base)) ** int(exponent) > 9e18:
                raise Uncompilable(too_large)
            result = 1
            for _ in range(exponent if abs(base) > 1 else min(exponent, 2 - exponent % 2)):
                result *= base
            return result

        return of_integers
    if kinds <= {types.int64, types.float64}:

        def of_floats(base, exponent, is_negative, place):
            # For a constant such as 2 or 0.5, LLVM would use a formula that rounds otherwise.
            result = opaque(float(base)) ** opaque(float(exponent))
            if math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
                raise Uncompilable(not_real)
            return result

        return of_floats
    if getattr(exponent, "literal_value", None) == 2:
        return lambda base, exponent, is_negative, place: base * base
    if any(isinstance(kind, types.Array) for kind in kinds):
        return lambda base, exponent, is_negative, place: power_of_arrays(base, exponent)
    return lambda base, exponent, is_negative, place: base**exponent


@overload(stored)
def choose_stored(target, value):
    """The result of an operator such as `**=`, or of a ufunc with `out`, put in its array."""

    def in_place(target, value):
        target[:] = value
        return target

    if isinstance(target, types.Array):
        return in_place if target.dtype == value.dtype else None
    return lambda target, value: value


@overload(equal)
def choose_equal(one, other, wanted):
    """`==` or `!=`, where a side may be None."""
    optional = [isinstance(kind, types.Optional) for kind in (one, other)]
    if any(optional):

        def of_optional(one, other, wanted):
            if one is None or other is None:
                return (one is None and other is None) == wanted
            return (one == other) == wanted

        return of_optional
    return lambda one, other, wanted: one == other if wanted else one != other


@overload(operand_for)
def choose_operand(target, items):
    """A list extends a list, but is added to an array entry by entry."""
    if isinstance(target, types.Array):
        return lambda target, items: np.array(items)
    return lambda target, items: items


@register_jitable
def as_long_as(items, others):
    if len(items) != len(others):
        raise ValueError("the arguments of zip differ in length")
    return items


def with_keys(items, key):
    """The items as a list, and their keys. It is inlined, so that `key` may be a closure."""
    kept, keys = [], []
    for item in items:
        kept.append(item)
        keys.append(key(item))
    return kept, keys


@register_jitable
def extreme(keyed, is_max):
    """`max` or `min` with a key: the first of the best."""
    items, keys = keyed
    best = 0
    for place in range(len(keys)):
        if keys[place] > keys[best] if is_max else keys[place] < keys[best]:
            best = place
    return items[best]


@register_jitable
def in_order(keyed, reverse):
    """Python's sort keeps equal items in their order, and Numba's does not."""
    items, keys = keyed
    sign = -1 if reverse else 1
    pairs = [(keys[place], sign * place) for place in range(len(keys))]
    pairs.sort()
    return [items[sign * place] for _, place in pairs[::sign]]


@register_jitable
def refill(target, items):
    target[:] = items


@register_jitable
def first(items):
    return items[0]


@register_jitable
def first_or(items, default):
    return items[0] if items else default


@register_jitable
def any_true(items):
    found = False
    for item in items:
        found |= bool(item)
    return found


@register_jitable
def all_true(items):
    found = True
    for item in items:
        found &= bool(item)
    return found


@overload(to_list)
def choose_list(values):
    return (lambda values: list(values)) if getattr(values, "ndim", 0) == 1 else None


REPLACED = {any: any_true, all: all_true, "tolist": to_list}
