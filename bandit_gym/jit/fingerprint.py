"""A hash of code and of everything that it reads, so that an edit anywhere changes it."""

import dis
import hashlib
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

PLATFORM = sys.stdlib_module_names | {"numpy", "scipy", "numba", "llvmlite"}
# Their states differ in every process, and each of SciPy's distributions holds NumPy's.
GLOBAL_GENERATORS = vars(random)["_inst"], vars(np.random.mtrand)["_rand"]


def is_platform(module: str) -> bool:
    """Whether a module is Python's or Numba's own ground, which a version number describes."""
    return module.partition(".")[0] in PLATFORM


def home_of(value: Any) -> str:
    """The name of the module that defines a function or class, or a module's own name."""
    return str(value.__name__ if isinstance(value, ModuleType) else value.__module__)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=4096)
def names_in(code: CodeType, operation: str = "") -> tuple[str, ...]:
    """The global and attribute names that the code uses, or uses in one bytecode operation."""
    if not operation:
        return tuple(sorted({name for part in nested(code) for name in part.co_names}))
    steps = (step for part in nested(code) for step in dis.get_instructions(part))
    return tuple(sorted({step.argval for step in steps if step.opname == operation}))


def surroundings(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that a function reads."""
    scope = function.__globals__
    read = names_in(function.__code__, "LOAD_GLOBAL")
    found = {name: scope[name] for name in read if name in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the cell is still empty
            found[name] = cell.cell_contents
    return found


def members(namespace: ModuleType | type, names: Collection[str]) -> dict[str, Any]:
    """Those of the names that a module or class defines, with their values."""
    owners = reversed(namespace.__mro__[:-1]) if isinstance(namespace, type) else [namespace]
    return {name: vars(owner)[name] for owner in owners for name in names if name in vars(owner)}


def fingerprint(
    value: object,
    is_opaque: Callable[[str], bool] = is_platform,
    sources_of: Callable[[str], list[bytes]] = lambda module: [],
) -> str:
    """Hash a value, following code into every module that is not opaque.

    `sources_of` stands in for a module that a function imports only once it runs.
    """
    hasher = hashlib.sha256()
    seen: dict[object, tuple[int, object]] = {}

    def write(*parts: object) -> None:
        hasher.update(repr(parts).encode())

    def visit(value: Any, names: tuple[str, ...] = ()) -> None:
        if value is None or isinstance(value, int | float | complex | str | bytes | np.generic):
            write(value)
        elif isinstance(value, tuple):
            write("tuple", getattr(value, "_fields", len(value)))
            for item in value:
                visit(item, names)
        elif isinstance(value, set | frozenset):
            write("set", sorted(fingerprint(item, is_opaque, sources_of) for item in value))
        elif isinstance(value, CodeType):
            write(value.co_code, value.co_names, value.co_varnames, value.co_freevars)
            write(value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable)
            visit(value.co_consts)
        elif (key := (id(value), names if isinstance(value, ModuleType) else ())) in seen:
            write("again", seen[key][0])
        else:
            seen[key] = len(seen), value
            visit(parts_of(value, names), names_used_by(value, names))

    def parts_of(value: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
        if isinstance(value, FunctionType | type | ModuleType) and is_opaque(home_of(value)):
            return home_of(value), getattr(value, "__qualname__", "")
        if isinstance(value, FunctionType):
            defaults = value.__defaults__, value.__kwdefaults__, vars(value).get("__overload__")
            late = map(sources_of, names_in(value.__code__, "IMPORT_NAME"))
            reads = *surroundings(value).items(), *chain.from_iterable(late)
            return value.__code__, defaults, never_returns(value), *reads
        if isinstance(value, ModuleType):
            return tuple(members(value, names).items())
        if isinstance(value, type):
            own = [item for item in sorted(vars(value).items()) if is_behaviour(*item)]
            return value.__bases__, *own
        return contents(value)

    def names_used_by(value: object, names: tuple[str, ...]) -> tuple[str, ...]:
        return names_in(value.__code__) if isinstance(value, FunctionType) else names

    visit(value)
    return hasher.hexdigest()


def overload_of(value: Any) -> Any:
    """What `compiled_as` puts in a function's place, or else the value itself."""
    return vars(value).get("__overload__", value) if isinstance(value, FunctionType) else value


def never_returns(function: FunctionType) -> bool:
    """Whether a function is annotated as one that only raises."""
    return str(function.__annotations__.get("return")).endswith("NoReturn")


def is_behaviour(name: str, value: object) -> bool:
    """Whether a class attribute is the author's, not Python's bookkeeping."""
    return inspect.isfunction(value) or not name.startswith(("__", "_abc_"))


def contents(value: Any) -> tuple[Any, ...]:
    """The parts of a value that is neither code nor a namespace."""
    if any(value is each for each in GLOBAL_GENERATORS):
        return ("a global generator",)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, list):
        return "list", *value
    if isinstance(value, dict):
        return "dict", *value.items()
    if isinstance(value, property):
        return (value.fget,)
    for wrapper in ("__wrapped__", "__func__"):
        if isinstance(wrapped := getattr(value, wrapper, None), FunctionType):
            return wrapped, getattr(value, "__self__", None)
    try:
        recipe = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except (TypeError, pickle.PicklingError):
        return type(value), getattr(value, "__name__", "")
    return (recipe,) if isinstance(recipe, str) else recipe[:3]
