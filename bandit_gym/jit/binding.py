"""Calls compiled code on Python objects, and keeps their fields up to date."""

import ctypes
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from bandit_gym.jit.compiler import compiled_loop
from bandit_gym.jit.extension import array_types
from bandit_gym.jit.layout import Uncompilable, layout_of

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class CompiledPlay:
    """An object's `play(stop)`, compiled once for each set of field types that it meets."""

    def __init__(self) -> None:
        self.programs: list[Program] = []

    def __call__(self, root: object, stop: int) -> None:
        """Call it once. It may return early, to make a deferred call."""
        program, values = self.prepare(root)
        program.store(root, program.loop(values, stop))

    def prepare(self, root: object) -> tuple["Program", tuple[Any, ...]]:
        """The program that fits the object as it stands, and its arguments."""
        for program in self.programs:
            if values := program.load(root):
                return program, values
        self.programs.append(Program(root))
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
        self.details = self.details_of(values)
        self.changes = [
            (attrgetter(path[:-1]) if path else None, each.assigned, each.deferred)
            for path, each in objects
            if each.assigned or each.deferred
        ]

    def details_of(self, values: Any) -> list[object]:
        """What the machine code assumes of the values, beyond their classes."""
        details: list[object] = [array_types(self.get_arrays(values))]
        for place in self.tuples:
            details.append(tuple(map(type, values[place])))
        return details

    def load(self, root: object) -> tuple[Any, ...]:
        """The loop's arguments, or nothing if the object's fields do not fit this program."""
        try:
            classes, values = self.get_classes(root), list(self.get_values(root))
        except AttributeError:
            return ()
        if classes != self.classes or list(map(type, values)) != self.types:
            return ()
        if self.details_of(values) != self.details:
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
