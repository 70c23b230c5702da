# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""Users' calls of NumPy and SciPy: machine code where it gives NumPy's result, and else NumPy."""

import math
import warnings
from functools import cache, partial

import numpy as np
from numba import njit, typeof, types
from numba.extending import overload, register_jitable

from bandit_gym.jit.elementwise import NUMBERS, entry, shape_of, stub
from bandit_gym.jit.extension import GeneratorType, loop_caller, python_caller
from bandit_gym.jit.fingerprint import fingerprint

# Numba has these, but breaks ties or rounds in its own way.
DIFFERENT = {np.argsort, np.argpartition, np.partition, np.average, np.cov, np.corrcoef, np.trace}
DIFFERENT |= {np.quantile, np.percentile, np.linspace, np.nansum, np.nanmean, np.nanstd, np.nanvar}
DIFFERENT |= {np.median, math.gamma, math.lgamma, math.hypot}
ROUNDED = {np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p, np.power, np.cbrt}
ROUNDED |= {np.sin, np.cos, np.tan, np.arctan, np.sinh, np.cosh, np.tanh, np.arctanh}
ROUNDED |= {np.arcsin, np.arccos, np.arcsinh, np.arccosh, np.arctan2, np.floor_divide}
TEMPLATE = """
def choose({names}):
    def call_{key}({names}):
        return {call}
    return call_{key} if applies({names}) else None
"""
arrayed = stub("arrayed")
stand_ins: dict[str, object] = {}


def is_number(kind):
    return isinstance(kind, types.Number | types.Boolean)


@overload(arrayed)
def choose_array(values):
    """A list of numbers as an array, and anything else as it is."""
    if isinstance(values, types.List) and is_number(values.dtype):
        return lambda values: np.array(values)
    return lambda values: values


@register_jitable
def block_sum(values, start, count):
    whole, total = start + count // 8 * 8, 0.0
    if count >= 8:
        total = quarter(values, start, whole) + quarter(values, start + 2, whole)
        total += quarter(values, start + 4, whole) + quarter(values, start + 6, whole)
    for place in range(whole, start + count):
        total += values[place]
    return total


@register_jitable
def quarter(values, start, stop):
    first = second = 0.0
    for place in range(start, stop, 8):
        first += values[place]
        second += values[place + 1]
    return first + second


@njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def pairwise_sum(values, start, count):
    """A sum in NumPy's order: by halves, down to blocks that have eight running totals."""
    if count <= 128:
        return block_sum(values, start, count)
    half = count // 16 * 8
    return pairwise_sum(values, start, half) + pairwise_sum(values, start + half, count - half)


@register_jitable
def total(values):
    return pairwise_sum(values, np.intp(0), len(values))


@register_jitable
def mean(values):
    return total(values) / len(values) if len(values) else np.nan


@register_jitable
def variance(values):
    return mean(np.square(values - mean(values)))


@register_jitable
def deviation(values):
    return np.sqrt(variance(values))


SUMS = {np.sum: total, np.mean: mean, np.var: variance, np.std: deviation}


doubles = stub("doubles")


@overload(doubles)
def choose_doubles(values):
    if isinstance(values, types.Array):
        return lambda values: np.ascontiguousarray(np.asarray(values, np.float64))
    return lambda values: float(values)


@cache
def numpys_own(ufunc):
    """A ufunc by NumPy's own loop, which on some CPUs rounds otherwise than C's function."""
    if ufunc not in ROUNDED:
        return ufunc
    function, loop = stub(ufunc.__name__), loop_caller(ufunc)

    def choose_of_one(x):
        if getattr(x, "dtype", x) not in NUMBERS:
            return lambda x: ufunc(x)
        if not isinstance(x, types.Array):
            return lambda x: loop(1, (float(x), 0.0))

        def of_each(x):
            results = np.empty(x.shape)
            loop(x.size, (doubles(x), results))
            return results

        return of_each

    def choose_of_two(x, y):
        dtypes = {getattr(kind, "dtype", kind) for kind in (x, y)}
        axes = {kind.ndim for kind in (x, y) if isinstance(kind, types.Array)}
        if ufunc is np.power and all(isinstance(each, types.Integer) for each in dtypes):
            in_python = caller_of(ufunc)  # Numba's rounds, and takes negative exponents
            return lambda x, y: in_python((x, y))
        if types.float64 not in dtypes or not dtypes <= set(NUMBERS) or len(axes) > 1:
            return lambda x, y: ufunc(x, y)
        if not axes:
            return lambda x, y: loop(1, (float(x), float(y), 0.0))

        def of_each(x, y):
            results = np.empty(shape_of((x, y)))
            entry(y, results.shape, 0)  # it checks the shape
            loop(results.size, (doubles(x), doubles(y), results))
            return results

        return of_each

    overload(function)(choose_of_one if ufunc.nin == 1 else choose_of_two)
    return function


def holds(kinds, *dtypes):
    """Whether the one argument is a list or vector of these."""
    is_vector = isinstance(kinds[0], types.List | types.Array) and getattr(kinds[0], "ndim", 1) == 1
    return is_vector and kinds[0].dtype in dtypes


def stand_in(function, arguments, keywords, constants):
    """A function of one call's variables. It is the first of a few ways that Numba can type.

    `function` may be a method's name. `arguments` and `keywords` hold names: those of `constants`,
    and one for each variable.
    """
    key = fingerprint((function, arguments, keywords, constants))[:16]
    if key in stand_ins:
        return stand_ins[key]
    names = [name for name in (*arguments, *keywords.values()) if name not in constants]
    stand_ins[key] = result = stub(getattr(function, "__name__", function))

    def listed(arguments, form="{}"):
        texts = {name: form.format(name) for name in names}
        named = (f"{keyword}={texts.get(name, name)}" for keyword, name in keywords.items())
        return ", ".join([*(texts.get(name, name) for name in arguments), *named])

    def offer(call, applies=lambda *kinds: True, **scope):
        scope |= constants | {"applies": applies, "arrayed": arrayed, "__name__": __name__}
        exec(TEMPLATE.format(names=", ".join(names), key=key, call=call), scope)
        overload(result)(scope["choose"])

    def is_numpys(*kinds):
        return not isinstance(function, str) or isinstance(kinds[0], types.Array | GeneratorType)

    same = getattr(np, function, None) if isinstance(function, str) else function
    is_different = same in DIFFERENT or same in SUMS or "linalg" in getattr(same, "__module__", "")
    if isinstance(function, str):
        call = f"{arguments[0]}.{function}({listed(arguments[1:])})"
        offer(call, lambda *kinds: not (is_different and is_numpys(*kinds)))
    else:
        call = f"function({listed(arguments)})"
        if not is_different:
            offer(f"function({listed(arguments, 'arrayed({})')})", function=function)
    if same in SUMS and len(arguments) + len(keywords) == len(names) == 1:
        exact = f"function(arrayed({names[0]}))"
        if same is np.sum:
            offer(exact, lambda *kinds: holds(kinds, types.int64, types.bool_), function=same)
        numbers = (types.float64, types.int64, types.bool_)
        offer(exact, lambda *kinds: holds(kinds, *numbers), function=SUMS[same])
    in_python = eval(f"lambda {', '.join(names)}: {call}", constants | {"function": function})
    offer(
        f"caller(({''.join(f'{name}, ' for name in names)}))",
        is_numpys,
        caller=caller_of(in_python),
    )
    return result


def caller_of(function):
    """A compiled function that calls this one in Python, on a tuple of arguments."""

    def plan(kinds):
        with warnings.catch_warnings(action="ignore"):
            for number in (0.5, 1.0):
                try:
                    example = plain(function(*(example_of(kind, number) for kind in kinds)))
                    return partial(conformed, function, form_of(example)), typeof(example)
                except Exception:
                    continue
        return None

    return python_caller(plan)


def example_of(kind, number):
    """A value of this type, to learn the type of what a function makes of it."""
    if isinstance(kind, GeneratorType):
        return np.random.default_rng(0)
    if isinstance(kind, types.Array):
        values = np.eye(2) if kind.ndim == 2 else np.full((2,) * kind.ndim, number)
        return (values if isinstance(kind.dtype, types.Float) else values > 0).astype(
            kind.dtype.name
        )
    if isinstance(kind, types.List):
        return [example_of(kind.dtype, number)] * 2
    if isinstance(kind, types.BaseTuple):
        return tuple(example_of(each, number) for each in kind)
    if isinstance(kind, types.Float):
        return np.dtype(kind.name).type(number)
    return {types.int64: 2, types.bool_: True, types.none: None}[types.unliteral(kind)]


def plain(value):
    """A result as compiled code takes it. A list or another object is an error."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if type(value) is np.ndarray and value.dtype.kind in "biufc":
        return np.require(value, requirements=["C", "W"]) if value.ndim else value[()]
    if value is None or isinstance(value, int | float | np.number | np.bool_):
        return value
    raise TypeError(f"compiled code cannot take a {type(value).__name__}")


def form_of(value):
    if isinstance(value, tuple):
        return tuple(map(form_of, value))
    value = np.asarray(value)
    return value.dtype, value.ndim


def conformed(function, form, arguments):
    result = plain(function(*arguments))
    if form_of(result) != form:
        raise TypeError(f"a library's result was to be {form}, and is {form_of(result)}")
    return result
