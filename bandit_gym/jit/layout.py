"""Which fields and methods of a Python object, and of the objects in it, compiled code needs."""

import inspect
from abc import ABCMeta
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_gym.jit.fingerprint import (
    home_of,
    is_platform,
    members,
    names_in,
    never_returns,
    overload_of,
    surroundings,
)
from bandit_gym.jit.snapshot import MISSING, SCALARS
from bandit_gym.marks import is_compiled


class Uncompilable(Exception):
    """The reason that an object has to run as Python."""


@dataclass
class Layout:
    """One object, as compiled code sees it."""

    cls: type
    values: dict[str, Any] = field(default_factory=dict)
    children: dict[str, "Layout"] = field(default_factory=dict)
    methods: dict[str, Any] = field(default_factory=dict)
    deferred: list[str] = field(default_factory=list)
    """Its `between_rounds` methods."""
    assigned: list[str] = field(default_factory=list)
    """The values that compiled code may replace."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each other field is not there."""

    def walk(self, path: str = "") -> Iterator[tuple[str, "Layout"]]:
        """Every object in the tree with its dotted path, inner ones first."""
        for name, child in self.children.items():
            yield from child.walk(f"{path}{name}.")
        yield path, self


def layout_of(root: object, method: str) -> Layout:
    """Lay out all that a method can reach. Fields that it never names may hold anything."""
    names = {method}
    while True:
        before = len(names)
        layout = lay_out(root, names, stored=set(), seen=set())
        if len(names) == before:
            return layout


def lay_out(owner: object, names: set[str], stored: set[str], seen: set[int]) -> Layout:
    """Lay out the named attributes, and add the names that their code uses to `names`."""
    layout = Layout(type(owner))
    if id(owner) in seen and not is_frozen(owner):
        raise Uncompilable(f"one {layout.cls.__name__} object is held by two fields")
    seen.add(id(owner))
    inner = {}
    for name in sorted(names & attributes_of(owner)):
        value: Any = inspect.getattr_static(owner, name, MISSING)
        if inspect.ismemberdescriptor(value):
            value = getattr(owner, name, MISSING)
        if value is MISSING:
            continue
        if hasattr(value, "__between_rounds__"):
            layout.deferred.append(name)
        elif isinstance(value, FunctionType | staticmethod) and name not in instance_dict(owner):
            layout.methods[name] = value
        elif is_compiled(value) or is_frozen(value):
            inner[name] = value
        elif is_plain(value):
            layout.values[name] = value
        else:
            layout.left_out[name] = type(value).__name__
    for function in reachable([inspect.unwrap(each) for each in layout.methods.values()]):
        names.update(names_in(function.__code__))
        stored = stored | set(names_in(function.__code__, "STORE_ATTR"))
    if not is_frozen(owner):
        layout.assigned = [name for name in layout.values if name in stored]
    layout.children = {name: lay_out(each, names, stored, seen) for name, each in inner.items()}
    return layout


def attributes_of(owner: object) -> set[str]:
    return set(instance_dict(owner)).union(*map(vars, type(owner).__mro__))


def instance_dict(owner: object) -> dict[str, Any]:
    return getattr(owner, "__dict__", {})


def is_plain(value: object) -> bool:
    """Whether compiled code can hold the value itself."""
    if type(value) is np.ndarray:
        return value.dtype.kind in "biufc"
    if type(value) is tuple:
        return all(isinstance(item, SCALARS) for item in value)
    return isinstance(value, SCALARS) or type(value) is np.random.Generator


def reachable(methods: list[FunctionType]) -> set[FunctionType]:
    """The methods, and the helper functions that they can call."""
    found: set[FunctionType] = set()
    waiting: list[Any] = list(methods)
    while waiting:
        function = waiting.pop()
        function = overload_of(getattr(function, "py_func", function))
        if not is_own_code(function) or function in found or never_returns(function):
            continue
        found.add(function)
        for value in surroundings(function).values():
            waiting.append(value)
            if is_own_namespace(value):
                waiting.extend(members(value, names_in(function.__code__)).values())
    return found


def is_own_code(value: object) -> bool:
    """Whether this is a function that we compile, not one that Numba knows."""
    return isinstance(value, FunctionType) and not is_platform(home_of(value))


def is_frozen(value: object) -> bool:
    """Whether this is a frozen dataclass, which needs no mark and which fields may share."""
    return bool(getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False))


def is_own_namespace(value: Any) -> bool:
    """Whether this is a module or plain class through which code may reach helpers."""
    is_plain_class = type(value) in (type, ABCMeta) and not issubclass(value, BaseException | tuple)
    return (is_plain_class or isinstance(value, ModuleType)) and not is_platform(home_of(value))
