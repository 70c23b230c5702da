"""A hash of code and of everything that it reads, so that an edit anywhere changes it."""

import copyreg
import dis
import hashlib
import inspect
import os
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

PLATFORM = sys.stdlib_module_names | {"numpy", "scipy", "numba", "llvmlite"}
# Their states differ in every process, and each of SciPy's distributions holds NumPy's.
GLOBAL_GENERATORS = vars(random)["_inst"], vars(np.random.mtrand)["_rand"]
LOG_KINDS = (list, dict, set, deque, np.ndarray, int, float, np.number)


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
    # `dis.get_instructions` takes twenty times as long, which every race would wait for.
    wanted, found, high = dis.opmap[operation], set(), 0
    # Some operations keep flags in the low bits of their argument.
    flags = {"LOAD_GLOBAL": 1, "IMPORT_NAME": 2 * (sys.version_info >= (3, 15))}.get(operation, 0)
    for part in nested(code):
        for step, low in zip(part.co_code[::2], part.co_code[1::2], strict=True):
            if step == wanted:
                found.add(part.co_names[(high + low) >> flags])
            high = (high + low) << 8 if step == dis.EXTENDED_ARG else 0
    return tuple(sorted(found))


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
    logs: Collection[str] = (),
) -> str:
    """Hash a value, following code into every module that is not opaque.

    `sources_of` stands in for a module that a function imports only once it runs. What is
    under the names in `logs` is left out.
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

    def counts(item: tuple[str, object]) -> bool:
        return not (item[0] in logs and isinstance(item[1], LOG_KINDS))

    def parts_of(value: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
        if isinstance(value, FunctionType | type | ModuleType) and is_opaque(home_of(value)):
            name = getattr(value, "__qualname__", "")
            # A library may make a function around the user's values.
            cells = value.__closure__ or () if isinstance(value, FunctionType) else ()
            return home_of(value), name, *(cells if "<locals>" in name else ())
        if isinstance(value, FunctionType):
            defaults = value.__defaults__, value.__kwdefaults__, vars(value)
            late = map(sources_of, names_in(value.__code__, "IMPORT_NAME"))
            reads = *filter(counts, surroundings(value).items()), *chain.from_iterable(late)
            return value.__code__, defaults, never_returns(value), *reads
        if isinstance(value, ModuleType):
            return tuple(filter(counts, members(value, names).items()))
        if isinstance(value, type):
            own = [item for item in sorted(vars(value).items()) if is_behaviour(*item)]
            return value.__bases__, *filter(counts, own)
        if (parts := contents(value)) is not None:
            return parts
        # Code may well use a lock or a file. A field like that is state that we cannot compare.
        return type(value), getattr(value, "__name__", "") if names else os.urandom(16)

    def names_used_by(value: object, names: tuple[str, ...]) -> tuple[str, ...]:
        if isinstance(value, FunctionType):
            return value.__name__, *names_in(value.__code__)
        return (value.__name__, *names) if isinstance(value, type) else names

    visit(value)
    return hasher.hexdigest()


def overload_of(value: Any) -> Any:
    """What `compiled_as` puts in a function's place, or else the value itself."""
    return vars(value).get("__overload__", value) if isinstance(value, FunctionType) else value


def never_returns(function: FunctionType) -> bool:
    """Whether a function is annotated as one that only raises."""
    with suppress(NameError):  # from Python 3.14 on, annotations may name what is not there
        return str(function.__annotations__.get("return")).endswith("NoReturn")
    return False


def is_behaviour(name: str, value: object) -> bool:
    """Whether a class attribute is the author's, not Python's bookkeeping."""
    is_method = inspect.isfunction(value) and not name.startswith("__annotate")
    return is_method or not name.startswith(("__", "_abc_"))


def contents(value: Any) -> tuple[Any, ...] | None:
    """The parts of a value that is neither code nor a namespace, if it will show them."""
    if any(value is each for each in GLOBAL_GENERATORS):
        return ("a global generator",)
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if type(value) is list:
        return "list", *value
    if type(value) in (dict, MappingProxyType):
        return "dict", *value.items()
    if isinstance(value, property):
        return (value.fget,)
    for wrapper in ("__wrapped__", "__func__"):
        if isinstance(wrapped := getattr(value, wrapper, None), FunctionType):
            own = {} if is_platform(home_of(type(value))) else getattr(value, "__dict__", {})
            return wrapped, getattr(value, "__self__", None), *own.items()
    with suppress(TypeError, ValueError, pickle.PicklingError):
        if isinstance(value, CellType):
            return (value.cell_contents,)
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return (recipe,)
        # A deque's or a mapping's items come last, as iterators.
        return *recipe[:3], *(list(items) for items in recipe[3:5] if items)
    return None
