"""The state that code reaches outside its instance: globals, closures and class attributes."""

import inspect
import math
import operator
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from bandit_gym.jit.fingerprint import GLOBAL_GENERATORS, home_of, is_platform, names_in

SCALARS = (int, float, np.number, np.bool_, str, type(None))
MISSING = object()
# How a method, a wrapper or a partial call holds what it calls.
LINKS = ("__func__", "__self__", "__wrapped__", "py_func", "fget", "func", "args", "keywords")


class Place(NamedTuple):
    """Somewhere that state can change, and what it held."""

    label: str
    read: Callable[[], list[Any]]
    write: Callable[[list[Any]], object]
    saved: list[Any]

    def has_changed(self) -> bool:
        now = self.read()
        return len(now) != len(self.saved) or not (
            all(map(operator.is_, now, self.saved)) or all(map(is_same, now, self.saved))
        )


def is_same(one: object, other: object) -> bool:
    is_value = type(one) is type(other) and isinstance(one, (*SCALARS, bytes))
    return one is other or (is_value and bool(one == other))


def library_test(owner: object, *followed: str) -> Callable[[str], bool]:
    """A test of whether a module is a library, and neither the owner's package nor `followed`."""
    packages = (*followed, type(owner).__module__.partition(".")[0])

    def is_library(module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        is_installed = "site-packages" in file or "dist-packages" in file
        return is_platform(module) or (is_installed and module.partition(".")[0] not in packages)

    return is_library


class Snapshot:
    """All that the roots' code can reach outside the roots, except in opaque modules.

    With `frozen_only`, it is what Numba copies into the machine code of the root functions: a
    class's other members and arrays past a megabyte are left out.
    """

    def __init__(
        self, roots: Iterable[object], is_opaque: Callable[[str], bool], frozen_only: bool = False
    ) -> None:
        self.is_opaque, self.frozen_only = is_opaque, frozen_only
        self.places: list[Place] = []
        seen: dict[object, object] = {}
        # Each value comes with the label of its way in, and the names that the code there uses.
        waiting: list[tuple[Any, str, tuple[str, ...]]] = [(root, "", ()) for root in roots]
        while waiting:
            value, label, names = waiting.pop()
            key = id(value), bool(label), names if isinstance(value, ModuleType | type) else ()
            if not isinstance(value, SCALARS) and key not in seen:
                seen[key] = value
                waiting += self.visit(value, label, names)

    def changed(self) -> list[str]:
        return sorted({place.label for place in self.places if place.has_changed()})

    def restore(self) -> None:
        for place in self.places:
            if place.has_changed():
                place.write(place.saved)

    def keep(self, label: str, read: Callable[[], list[Any]], write: Any) -> list[Any]:
        """Without a label, the place is inside a root."""
        saved = read()
        if label:
            self.places.append(Place(label, read, write, saved))
        return saved

    def visit(self, value: Any, label: str, names: tuple[str, ...]) -> Iterator[Any]:
        if isinstance(value, FunctionType):
            if not self.is_opaque(home_of(value)):
                yield from self.visit_function(value)
        elif isinstance(value, ModuleType | type):
            for owner in getattr(value, "__mro__", [value]):
                if not self.is_opaque(home_of(owner)):
                    yield from self.visit_namespace(owner, names)
        else:
            yield from ((each, label, names) for each in self.contents(value, label))

    def visit_function(self, function: FunctionType) -> Iterator[Any]:
        code, scope, names = function.__code__, function.__globals__, names_in(function.__code__)
        for name in {*names_in(code, "LOAD_GLOBAL"), *names_in(code, "STORE_GLOBAL")}:
            label = f"the global {name}"
            yield (
                *self.keep(label, partial(entry, scope, name), partial(put, scope, name)),
                label,
                names,
            )
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            label = f"the closure variable {name}"
            yield *self.keep(label, partial(in_cell, cell), partial(fill, cell)), label, names
        defaults = function.__defaults__, function.__kwdefaults__
        yield defaults, f"a default argument of {function.__name__}", names
        if not self.frozen_only:
            yield vars(function), f"an attribute of {function.__name__}", names

    def visit_namespace(self, owner: Any, names: tuple[str, ...]) -> Iterator[Any]:
        own = set(names)
        if isinstance(owner, type) and not self.frozen_only:
            methods = [each for each in vars(owner).values() if isinstance(each, FunctionType)]
            # Its methods may yet give it attributes, as in `type(self).table = …`.
            own = {*vars(owner), *(n for m in methods for n in names_in(m.__code__, "STORE_ATTR"))}
        for name in own:
            label, read = f"{owner.__name__}.{name}", partial(entry, vars(owner), name)
            if not name.startswith("__") or inspect.isfunction(read()[0]):
                yield *self.keep(label, read, partial(assign, owner, name)), label, names

    def contents(self, value: Any, label: str) -> Iterable[Any]:
        if isinstance(value, np.ndarray):
            if label and value.flags.writeable and value.nbytes <= self.largest_array():
                self.keep(label, lambda: [value.tobytes()], partial(refill, value, value.copy()))
            return ()
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            if all(value is not each for each in GLOBAL_GENERATORS):
                # Its draws are luck, not learning, so it is never put back.
                self.keep(label, lambda: [pickle.dumps(value)], lambda saved: None)
            return ()
        if isinstance(value, dict):
            return self.keep(label, lambda: [*value, *value.values()], partial(replace, value))
        if isinstance(value, list | deque | set):
            return self.keep(label, lambda: list(value), partial(replace, value))
        if isinstance(value, tuple | frozenset):
            return value
        links = [getattr(value, name, None) for name in LINKS if name in dir(value)]
        is_open = not label or isinstance(value, SimpleNamespace)
        if is_open or not self.is_opaque(home_of(type(value))):
            links += [type(value), getattr(value, "__dict__", None)]
        return links

    def largest_array(self) -> float:
        return 10**6 if self.frozen_only else math.inf


def entry(scope: Any, name: str) -> list[Any]:
    return [scope.get(name, MISSING)]


def put(scope: dict[str, Any], name: str, saved: list[Any]) -> None:
    scope[name] = saved[0]
    if saved[0] is MISSING:
        del scope[name]


def assign(owner: object, name: str, saved: list[Any]) -> None:
    setattr(owner, name, saved[0])
    if saved[0] is MISSING:
        delattr(owner, name)


def in_cell(cell: CellType) -> list[Any]:
    with suppress(ValueError):  # the cell is still empty
        return [cell.cell_contents]
    return [MISSING]


def fill(cell: CellType, saved: list[Any]) -> None:
    assign(cell, "cell_contents", saved)


def refill(array: Any, copy: Any, saved: list[Any]) -> None:
    array[...] = copy


def replace(container: Any, saved: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(saved, saved[len(saved) // 2 :], strict=False):
            container[key] = value
    else:
        (container.update if isinstance(container, set) else container.extend)(saved)
