# mypy: allow-untyped-defs, allow-untyped-calls
"""Draws in compiled code that are NumPy's, where Numba's own would differ.

Numba checks no parameter, and a few of its algorithms are older than NumPy's, or round otherwise.
"""

import math
import re

import numpy as np
from numba import types
from numba.extending import overload_method, register_jitable

from bandit_gym.jit.elementwise import entry, shape_of
from bandit_gym.jit.extension import GeneratorType, address_of, as_numbas, c_function
from bandit_gym.jit.layout import Uncompilable
from bandit_gym.jit.numpy_calls import arrayed, caller_of

# Each method's parameters, and the values of them that NumPy takes and Numba does not hang on.
METHODS = {
    "beta(a, b)": "a > 0 and b > 0",
    "binomial(n, p)": "n >= 0 and 0 <= p <= 1",
    "chisquare(df)": "df > 0",
    "exponential(scale=1.0)": "not has_minus(scale)",
    "f(dfnum, dfden)": "dfnum > 0 and dfden > 0",
    "gamma(shape, scale=1.0)": "shape >= 0 and not (has_minus(shape) or has_minus(scale))",
    "geometric(p)": "1e-15 < p <= 1",
    "laplace(loc=0.0, scale=1.0)": "not has_minus(scale)",
    "logistic(loc=0.0, scale=1.0)": "not has_minus(scale)",
    "lognormal(mean=0.0, sigma=1.0)": "not has_minus(sigma)",
    "logseries(p)": "0 <= p < 1",
    "negative_binomial(n, p)": "n > 0 and 0 < p <= 1 and (n + 10 * n**0.5) / p < 1e18",
    "normal(loc=0.0, scale=1.0)": "not has_minus(scale)",
    "pareto(a)": "a > 0",
    "poisson(lam=1.0)": "0 <= lam < 1e18",
    "power(a)": "a > 0",
    "rayleigh(scale=1.0)": "not has_minus(scale)",
    "standard_gamma(shape)": "shape >= 0 and not has_minus(shape)",
    "standard_t(df)": "df > 0",
    "triangular(left, mode, right)": "left <= mode <= right and left < right",
    "uniform(low=0.0, high=1.0)": "high - low < np.inf and not has_minus(high - low)",
    "wald(mean, scale)": "mean > 0 and scale > 0",
    "weibull(a)": "not has_minus(a)",
    "zipf(a)": "a > 1",
}
# Numba needs each implementation to have the very signature of its overload.
TEMPLATE = """
def choose(rng, {parameters}, size=None):
    def draw(rng, {parameters}, size=None):
        if not ({condition}):
            raise ValueError("a parameter of {name} is out of range")
        return {call}

    def draw_each(rng, {parameters}, size=None):
        {renamed}, = {arrays},
        draws = np.empty(shape_of(({renamed},)), {dtype})
        for place in range(draws.size):
            draws.flat[place] = rng.{name}({entries})
        return draws

    if not any(isinstance(kind, types.Array | types.List) for kind in [{names}]):
        return draw
    return draw_each if is_absent(size) else None
"""
COUNTS = ("binomial", "geometric", "logseries", "negative_binomial", "poisson", "zipf")


def is_absent(kind):
    return not isinstance(kind, types.Type) or isinstance(kind, types.Omitted | types.NoneType)


@register_jitable
def has_minus(x):
    """NumPy reads the sign, and so refuses -0.0."""
    return x <= 0 and math.copysign(1.0, float(x)) < 0


@register_jitable
def between(rng, low, high, size):
    if low >= high:  # Numba's own check misses a high of 0, and large numbers
        raise ValueError("low >= high")
    if float(high) - float(low) > 2**32:
        raise Uncompilable("rng.integers of over 2**32 values is not NumPy's; ask for fewer")
    return as_numbas(rng).integers(low, high, size)


@overload_method(GeneratorType, "integers")
def choose_integers(rng, low, high=None, size=None):
    if is_absent(high):
        return lambda rng, low, high=None, size=None: between(rng, 0, low, size)
    return lambda rng, low, high=None, size=None: between(rng, low, high, size)


@overload_method(GeneratorType, "choice")
def choose_choice(rng, a, size=None, replace=True, p=None):
    """One draw. Users' other choices are NumPy's to make."""
    if not (is_absent(size) and is_absent(replace)):
        return None
    if isinstance(a, types.Integer) and is_absent(p):
        return lambda rng, a, size=None, replace=True, p=None: rng.integers(0, a)
    if isinstance(a, types.Integer):
        is_double = getattr(p, "dtype", None) == types.float64 and getattr(p, "ndim", 1) == 1
        return (
            (lambda rng, a, size=None, replace=True, p=None: weighted(rng, a, p))
            if is_double
            else None
        )
    if getattr(a, "ndim", 1) == 1 and isinstance(getattr(a, "dtype", None), types.Number):
        return lambda rng, a, size=None, replace=True, p=None: a[rng.choice(len(a), p=p)]
    return None


@register_jitable
def weighted(rng, count, chances):
    total, least = 0.0, 0.0
    for chance in chances:
        total, least = total + chance, min(least, chance)
    if len(chances) != count or least < 0 or not abs(total - 1) < 1.49e-8:
        raise ValueError("the chances of choice are not a distribution")
    draw, so_far = rng.random(), 0.0
    for place in range(count):
        so_far += chances[place]
        if so_far / total > draw:
            return place
    return count - 1


numpys_dirichlet = caller_of(np.random.Generator.dirichlet)


@overload_method(GeneratorType, "dirichlet")
def choose_dirichlet(rng, alpha):
    def dirichlet(rng, alpha):
        draws, total, most = np.empty(len(alpha)), 0.0, 0.0
        for each in alpha:
            most = max(most, each)
        if most < 0.1:  # where NumPy has another algorithm
            return numpys_dirichlet((rng, alpha))
        for place in range(len(alpha)):
            draws[place] = rng.standard_gamma(float(alpha[place]))
            total += draws[place]
        return draws * (1 / total)

    return dirichlet


@overload_method(GeneratorType, "shuffle")
def choose_shuffle(rng, x):
    def shuffle_list(rng, x):
        items = x.copy()
        for place, source in enumerate(as_numbas(rng).permutation(len(x))):
            x[place] = items[source]

    return shuffle_list if isinstance(x, types.List) else lambda rng, x: as_numbas(rng).shuffle(x)


def numpys(name, count):
    """NumPy's C function of `count` parameters, called by name so that the code can be cached."""
    result, dtype = (types.int64, np.int64) if name in COUNTS else (types.float64, np.float64)
    function = c_function("random", f"random_{name}", result(types.uintp, *[types.float64] * count))

    def draw(rng, parameters, size):
        if size is None:
            return function(address_of(rng), *parameters)
        draws = np.empty(size, dtype)
        for place in range(draws.size):
            draws.flat[place] = function(address_of(rng), *parameters)
        return draws

    draw.__qualname__ = f"numpys_{name}"
    return register_jitable(draw)


numpys_beta = numpys("beta", 2)


@register_jitable
def beta(rng, parameters, size):
    """With a parameter above 1, Numba's draw is NumPy's, and is faster than a call to C."""
    a, b = parameters
    if size is None:
        return as_numbas(rng).beta(a, b) if a > 1 or b > 1 else numpys_beta(rng, (a, b), None)
    return numpys_beta(rng, (a, b), size)


OTHERWISE_IN_NUMBA = {"negative_binomial": 2, "poisson": 1, "wald": 2, "zipf": 1}
FROM_NUMPY = {"beta": beta} | {name: numpys(name, n) for name, n in OTHERWISE_IN_NUMBA.items()}


def install() -> None:
    for method, condition in METHODS.items():
        name, _, parameters = method[:-1].partition("(")
        names = re.sub(r"=[\d.]+", "", parameters)
        arguments, scope = (
            f"{names}, size",
            globals() | {"arrayed": arrayed, "entry": entry, "shape_of": shape_of},
        )
        call = f"as_numbas(rng).{name}({arguments})"
        if name in FROM_NUMPY:
            scope["numpys"], call = FROM_NUMPY[name], f"numpys(rng, ({names},), size)"
        parts = {
            "arrays": re.sub(r"\w+", r"arrayed(\g<0>)", names),
            "entries": re.sub(r"\w+", r"entry(\g<0>_, draws.shape, place)", names),
            "renamed": re.sub(r"\w+", r"\g<0>_", names),
            "dtype": "np.int64" if name in COUNTS else "np.float64",
        }
        parts |= {"name": name, "names": names, "parameters": parameters, "condition": condition}
        exec(TEMPLATE.format(call=call, **parts), scope)
        overload_method(GeneratorType, name)(scope["choose"])
