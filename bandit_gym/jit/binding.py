"""Calls compiled code on Python objects, and keeps their fields up to date."""

import ctypes
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from bandit_gym.jit.compiler import compiled_loop
from bandit_gym.jit.extension import array_types
from bandit_gym.jit.fingerprint import is_platform
from bandit_gym.jit.layout import Uncompilable, layout_of
from bandit_gym.jit.snapshot import Snapshot
from bandit_gym.source import is_ours

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
MOST_PROGRAMS = 8


class CompiledPlay:
    """An object's `play(stop)`, compiled once for each set of field types that it meets."""

    def __init__(self) -> None:
        self.programs: list[Program] = []

    def __call__(self, root: object, stop: int) -> None:
        """Call it once. It may return early, to make a deferred call."""
        program, values = self.prepare(root)
        changed = program.loop(values, stop)
        program.require_constants()  # a field may be another name for one of them
        program.store(root, changed)

    def prepare(self, root: object) -> tuple["Program", tuple[Any, ...]]:
        """The program that fits the object as it stands, and its arguments."""
        for program in self.programs:
            if values := program.load(root):
                program.require_constants()
                return program, values
        # Each job brings new copies of a user's functions, so the older programs never fit again.
        self.programs = [*self.programs[-MOST_PROGRAMS:], Program(root)]
        return self.prepare(root)


class Program:
    """One compiled loop, and how values pass between it and the Python objects."""

    def __init__(self, root: object) -> None:
        try:
            layout = layout_of(root, "play")
            self.loop = compiled_loop(layout)
        except (ValueError, RecursionError) as error:
            raise Uncompilable(str(error)) from error
        objects = list(layout.walk())
        paths = [path + name for path, each in objects for name in each.values]
        self.get_values = attrgetter(*paths)
        self.get_classes = attrgetter(*(f"{path}__class__" for path, _ in objects))
        values = self.get_values(root)
        self.classes, self.types = self.get_classes(root), list(map(type, values))
        arrays, self.tuples, self.generators = (
            [place for place, each in enumerate(self.types) if each is kind]
            for kind in (np.ndarray, tuple, np.random.Generator)
        )
        self.get_arrays = itemgetter(*arrays)
        self.users_methods = [
            attrgetter(path + name)
            for path, each in objects
            for name in each.methods
            if not is_ours(each.cls.__module__)
        ]
        self.details = self.details_of(root, values)
        methods = [method for _, each in objects for method in each.methods.values()]
        self.constants = Snapshot(methods, is_fixed, frozen_only=True)
        self.changes = [
            (attrgetter(path[:-1]) if path else None, each.assigned, each.deferred)
            for path, each in objects
            if each.assigned or each.deferred
        ]

    def details_of(self, root: object, values: Any) -> list[object]:
        """What the machine code assumes of the values, beyond their classes."""
        details: list[object] = [array_types(self.get_arrays(values))]
        for place in self.tuples:
            details.append(tuple(map(type, values[place])))
        for get_method in self.users_methods:
            details.append(getattr(method := get_method(root), "__func__", method))
        return details

    def require_constants(self) -> None:
        if self.constants.places and (changed := self.constants.changed()):
            raise Uncompilable(
                f"It reads {changed[0]}, which changes during the race, and compiled code would"
                " keep its first value; set it on self in reset() instead"
            )

    def load(self, root: object) -> tuple[Any, ...]:
        """The loop's arguments, or nothing if the object's fields do not fit this program."""
        try:
            classes, values = self.get_classes(root), list(self.get_values(root))
        except AttributeError:
            return ()
        if classes != self.classes or list(map(type, values)) != self.types:
            return ()
        if self.details_of(root, values) != self.details:
            return ()
        for place in self.generators:
            values[place] = capsule_pointer(values[place].bit_generator.capsule, b"BitGenerator")
        return tuple(values)

    def store(self, root: object, changed: tuple[Any, ...]) -> None:
        """Write changed fields back, then make the calls that the loop deferred."""
        calls, values = [], iter(changed)
        for get_owner, assigned, deferred in self.changes:
            owner = get_owner(root) if get_owner else root
            for name in assigned:
                setattr(owner, name, next(values))
            for name in deferred:
                if next(values):
                    calls.append(getattr(owner, name))
        for call in calls:
            call()


def is_fixed(module: str) -> bool:
    return is_platform(module) or is_ours(module)
