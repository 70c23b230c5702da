"""Calls compiled code on Python objects, and keeps their fields up to date."""

from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from bandit_gym.jit import kinds
from bandit_gym.jit.compiler import compiled_loop
from bandit_gym.jit.extension import array_types, capsule_pointer
from bandit_gym.jit.fingerprint import is_platform
from bandit_gym.jit.held import HeldField
from bandit_gym.jit.kinds import Kind
from bandit_gym.jit.layout import Layout, Uncompilable, layout_of
from bandit_gym.jit.snapshot import Snapshot
from bandit_gym.source import is_ours

MOST_PROGRAMS = 8
SURVEY_STOPS = [*range(1, 10), *(round(10 * 1.25**step) for step in range(25))]
SHORT_SURVEY = 100


class CompiledPlay:
    """An object's `play(stop)`, compiled once for each set of field types that it meets."""

    def __init__(self) -> None:
        self.programs: list[Program] = []
        self.seen: dict[str, Kind] = {}

    def survey(self, root: object, play: Callable[[int], None]) -> None:
        """Learn what users' fields come to hold, while `play(stop)` plays a spare run in Python.

        It goes on for longer if a list is still empty or a field still None.
        """
        # Any fault is met again, and named, in play or in compiling.
        with suppress(Exception, SystemExit):
            getters = {
                path + name: attrgetter(path + name)
                for path, each in layout_of(root, "play").walk()
                for name, value in each.values.items()
                if not is_ours(each.cls.__module__) and (value is None or name in each.assigned)
            }
            for stop in SURVEY_STOPS if getters else ():
                play(stop)
                for path, get in getters.items():
                    with suppress(kinds.Mixed):
                        kind = kinds.kind_of(get(root))
                        self.seen[path] = kinds.joined(self.seen.get(path, kind), kind)
                if stop > SHORT_SURVEY and not any(
                    each.has("unknown") for each in self.seen.values()
                ):
                    break

    def __call__(self, root: object, stop: int) -> None:
        """Call it once. It may return early, to make a deferred call."""
        program, values = self.prepare(root)
        program.store(root, program.loop(values, stop))

    def prepare(self, root: object) -> tuple["Program", tuple[Any, ...]]:
        """The program that fits the object as it stands, and its arguments."""
        for program in self.programs:
            if values := program.load(root):
                program.require_constants()
                return program, values
        # Each job brings new copies of a user's functions, so the older programs never fit again.
        self.programs = [*self.programs[-MOST_PROGRAMS:], Program(root, self.seen)]
        return self.prepare(root)


class Program:
    """One compiled loop, and how values pass between it and the Python objects."""

    def __init__(self, root: object, seen: dict[str, Kind]) -> None:
        try:
            layout, self.loop = loop_for(root, seen)
        except (ValueError, RecursionError) as error:
            raise Uncompilable(f"a field or global cannot be read: {error!r}") from error
        objects = list(layout.walk())
        paths = [path + name for path, each in objects for name in each.values]
        self.get_values = attrgetter(*paths)
        self.get_classes = attrgetter(*(f"{path}__class__" for path, _ in objects))
        values = self.get_values(root)
        self.held = {
            paths.index(path + name): HeldField(path, name, each)
            for path, each in objects
            for name in each.kinds
        }
        self.classes, self.types = self.get_classes(root), self.types_of(values)
        arrays, self.tuples, self.generators = (
            [place for place, each in enumerate(self.types) if each is kind]
            for kind in (np.ndarray, tuple, np.random.Generator)
        )
        self.get_arrays = itemgetter(*arrays)
        self.users_methods = [
            attrgetter(path + name)
            for path, each in objects
            for name, method in each.methods.items()
            if not is_ours(each.cls.__module__) and not isinstance(method, property)
        ]
        self.details = self.details_of(root, values)
        methods = [method for _, each in objects for method in each.functions()]
        self.constants = Snapshot(methods, is_fixed, frozen_only=True)
        held = {paths[place]: each for place, each in self.held.items()}
        self.changes = [
            (
                attrgetter(path[:-1]) if path else None,
                [(name, held.get(path + name)) for name in each.assigned + each.refilled],
                each.deferred,
            )
            for path, each in objects
            if each.assigned or each.refilled or each.deferred
        ]

    def types_of(self, values: Any) -> list[object]:
        types: list[object] = list(map(type, values))
        for place, each in self.held.items():
            types[place] = kinds.fits(values[place], each.kind)
        return types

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
            for each in self.held.values():
                each.require_one_holder(root)
            classes, values = self.get_classes(root), list(self.get_values(root))
        except AttributeError:
            return ()
        if classes != self.classes or self.types_of(values) != self.types:
            return ()
        if self.details_of(root, values) != self.details:
            return ()
        for place in self.generators:
            bits = values[place].bit_generator.capsule
            values[place] = capsule_pointer(bits, b"BitGenerator"), id(values[place])
        lists: set[int] = set()
        for place, each in self.held.items():
            values[place] = each.packed(values[place], lists)
        return tuple(values)

    def store(self, root: object, changed: tuple[Any, ...]) -> None:
        """Write changed fields back, then make the calls that the loop deferred."""
        calls, values = [], iter(changed)
        addresses: set[int] = set()
        for get_owner, written, deferred in self.changes:
            owner = get_owner(root) if get_owner else root
            for name, held in written:
                if held:
                    held.store(owner, next(values), addresses)
                else:
                    setattr(owner, name, next(values))
            for name in deferred:
                if next(values):
                    calls.append(getattr(owner, name))
        self.require_constants()  # a field may be another name for one of them
        for call in calls:
            call()


def loop_for(root: object, seen: dict[str, Kind]) -> tuple[Layout, Callable[..., Any]]:
    """What the survey never saw filled is tried as holding integers, and then floats."""
    layout = layout_of(root, "play")
    has_guessed = layout.settle(seen, kinds.INT)
    try:
        return layout, compiled_loop(layout)
    except Uncompilable as error:
        if has_guessed:
            layout = layout_of(root, "play")
            layout.settle(seen, kinds.FLOAT)
            with suppress(Uncompilable):
                return layout, compiled_loop(layout)
        raise error


def is_fixed(module: str) -> bool:
    return is_platform(module) or is_ours(module)
