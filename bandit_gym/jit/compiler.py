"""From the layout of an object to machine code for its `play(stop)`."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import scipy

from bandit_gym.jit import (
    cache,
    distributions,
    elementwise,
    extension,
    overloads,
    rewrites,
    unsupported,
)
from bandit_gym.jit.fingerprint import (
    fingerprint,
    members,
    names_in,
    never_returns,
    overload_of,
    surroundings,
)
from bandit_gym.jit.kinds import INT
from bandit_gym.jit.layout import (
    Layout,
    Uncompilable,
    function_of,
    is_own_code,
    is_own_namespace,
    layout_of,
)
from bandit_gym.jit.reasons import explain
from bandit_gym.jit.supers import without_super
from bandit_gym.source import is_ours, source_hash

NUMBA = Path(numba.__file__).resolve().parent
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
INLINED = {"forceinline": True, "no_cpython_wrapper": True}
# Users' code raises wherever Python might, so that the caller can turn to Python.
CAREFUL_OPTIONS = OPTIONS | {"error_model": "python", "boundscheck": True}

# All three are keyed by fingerprint, so an edit in a notebook never meets older code.
loops: dict[str, Any] = {}
functions: dict[str, Any] = {}
object_types: dict[str, Any] = {}

distributions.install()


def compiled_loop(layout: Layout) -> Callable[[tuple[Any, ...], int], tuple[Any, ...]]:
    """The root's `play`, as a function from all objects' values to those that it changed."""
    key = cache_key(layout)
    if key not in loops:
        frozen = cache.read(key)
        loops[key] = extension.thaw(frozen) if frozen else compile_loop(layout, key)
    return loops[key].entry_point  # type: ignore[no-any-return]


def cache_key(layout: Layout) -> str:
    return fingerprint((toolchain(), key_of(layout)))


def is_cached(root: object) -> bool:
    """Whether the loop of an object that needs no survey is on disk."""
    (layout := layout_of(root, "play")).settle({}, INT)
    return (cache.folder() / cache_key(layout)).exists()


@lru_cache
def toolchain() -> tuple[object, ...]:
    """All that shapes the machine code, apart from the objects' own source."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = sys.version, numba.__version__, np.__version__, scipy.__version__
    return versions, settings, extension.machine_description(), source_hash("jit")


def key_of(layout: Layout) -> str:
    kinds = [(name, str(kind)) for name, kind in types_in(layout).items()]
    children = [(name, key_of(child)) for name, child in layout.children.items()]
    methods = [(name, type(method).__name__) for name, method in layout.methods.items()]
    fields = layout.deferred, layout.assigned, layout.refilled, layout.left_out
    return fingerprint((kinds, children, methods, layout.functions(), layout.parents, fields))


def types_in(layout: Layout) -> dict[str, Any]:
    return {
        name: extension.type_for(layout.kinds[name]) if name in layout.kinds else type_of(value)
        for name, value in layout.values.items()
    }


def type_of(value: object) -> Any:
    return extension.GENERATOR if isinstance(value, np.random.Generator) else numba.typeof(value)


def compile_loop(layout: Layout, key: str) -> Any:
    flat = [extension.passed(kind) for _, each in layout.walk() for kind in types_in(each).values()]
    changes = extension.changes

    def enter(values: tuple[Any, ...], stop: int) -> Any:
        root = assemble(values)
        root.play(stop)
        return changes(root)

    enter.__qualname__ += key[:16]
    try:
        assemble = extension.assembler(object_type(layout))
        with extension.compiling(rewrites.rewritten, unsupported.check), warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaPerformanceWarning)
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="numba")
            # Without the GIL, so that a worker in an endless loop can still see its parent go.
            loop = numba.njit((numba.types.Tuple(flat), numba.int64), nogil=True, **OPTIONS)(enter)
    except Exception as error:
        # Parts that compiled may hold the fault, and must not be reused.
        functions.clear()
        object_types.clear()
        places = extension.places_in(reversed([*traceback.walk_tb(error.__traceback__)]))
        raise Uncompilable(explain(error, places, {NUMBA})) from error
    (result,) = loop.overloads.values()
    if frozen := extension.freeze(result):
        cache.write(key, frozen)
    return result


def object_type(layout: Layout) -> Any:
    key = key_of(layout)
    if key not in object_types:
        children = {name: object_type(child) for name, child in layout.children.items()}
        values = types_in(layout)
        methods = {
            name: method_of(layout, function_of(each)) for name, each in layout.methods.items()
        }
        methods |= {name: deferral(name) for name in layout.deferred}
        # Numba remembers a type by its name, even after a failed build has dropped it here.
        name = fingerprint((key, os.urandom(8)))
        object_types[key] = extension.ObjectType(name, layout, children, values, methods)
    return object_types[key]


def method_of(layout: Layout, function: Any) -> Any:
    parents = {name: method_of(layout, each) for name, each in layout.parents[function].items()}
    return compiled_copy(function, parents) if parents else translate(function, ())


def deferral(method: str) -> Any:
    raise_flag = extension.flag_raiser(method)

    def defer(owner: object) -> None:
        raise_flag(owner)

    defer.__qualname__ = f"defer_{method}"
    return numba.njit(**INLINED, **OPTIONS)(defer)


def translate(value: Any, names: tuple[str, ...], within: tuple[object, ...] = ()) -> Any:
    """The value as compiled code should see it, where that code uses these attribute names."""
    if id(value) in overloads.INTRINSICS:
        return overloads.INTRINSICS[id(value)]
    if isinstance(value, FunctionType) and hasattr(value, "__called_in_python__"):
        return extension.python_caller(lambda _: (value, numba.types.none))
    if isinstance(value, np.ufunc) and not hasattr(np, value.__name__):
        return elementwise.special(value) or value
    if (
        type(value) is list
        and len(set(map(type, value))) == 1
        and isinstance(value[0], int | float)
    ):
        return tuple(value)  # code that changes it will not compile
    value = overload_of(value)
    if isinstance(value, staticmethod) or numba.extending.is_jitted(value):
        value = value.__wrapped__
    if is_own_code(value):
        return compiled_copy(overloads.fail if never_returns(value) else value)
    if (is_own_namespace(value) or is_scipys(value)) and value not in within:
        view = ModuleType(f"{value.__name__}_view")
        for name, member in members(value, names).items():
            setattr(view, name, translate(member, names, (*within, value)))
        return view
    return value


def is_scipys(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__ in ("scipy", "scipy.special")


def compiled_copy(function: Any, parents: dict[str, Any] | None = None) -> Any:
    """A compiled copy of a function, which calls compiled copies of its helpers."""
    is_trusted, parents = is_ours(function.__module__), parents or {}
    key = fingerprint((function, is_trusted, [each.__qualname__ for each in parents.values()]))
    if key in functions:
        return functions[key]
    code = without_super(function.__code__, parents)
    scope = {"__name__": __name__, extension.IS_USERS: not is_trusted}
    scope |= {f"super.{name}": method for name, method in parents.items()}
    cells = {name: CellType() for name in code.co_freevars}
    copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
    copy.__kwdefaults__ = function.__kwdefaults__
    # The linker knows functions by name: two versions of one must not share it.
    copy.__qualname__ = f"{function.__name__}_{key[:16]}"
    unsupported.refuse_global_generators(function)
    options = OPTIONS if is_trusted else CAREFUL_OPTIONS
    functions[key] = numba.njit(**INLINED | options)(copy)
    for name, value in surroundings(function).items():
        value = None if name == "__class__" else value
        translated = translate(value, names_in(code))
        if name in cells:
            cells[name].cell_contents = translated
        else:
            scope[name] = translated
    return functions[key]
