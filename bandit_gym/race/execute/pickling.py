"""Pickling a job, with the user's code in it, for another process."""

import io
import marshal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from bandit_gym.race.plan.identity import is_users_source

CACHED: Any = type(lru_cache(abs))


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # Cloudpickle alone drops the file's name, which tracebacks and warnings need.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        # It would send a cached function by name, even where it sends the module's code.
        if isinstance(value, CACHED) and not is_importable(value.__module__):
            return cached, (value.__wrapped__, value.cache_parameters())
        recipe = super().reducer_override(value)
        if isinstance(value, type) and isinstance(recipe, tuple) and len(recipe) > 2:
            # It drops what a class repeats of its bases, such as the mark of `@compiled`.
            inherited = [item for base in value.__bases__ for item in vars(base).items()]
            repeated = (name for name, each in inherited if vars(value).get(name, self) is each)
            recipe[2][0].update({name: vars(value)[name] for name in repeated})
        return recipe


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def pack(value: object) -> bytes:
    """Bytes that `pickle.loads` turns back into the value."""
    packed = io.BytesIO()
    with shipping_loose_modules():
        Pickler(packed).dump(value)
    return packed.getvalue()


@contextmanager
def shipping_loose_modules() -> Iterator[None]:
    """Meanwhile, pack the code of modules that are not installed.

    Other machines lack their files, and here the files may have been edited since the import.
    """
    registered = cloudpickle.list_registry_pickle_by_value()
    loose = [
        module
        for name, module in list(sys.modules.items())
        if name not in registered and is_loose(name, module)
    ]
    for module in loose:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in loose:
            cloudpickle.unregister_pickle_by_value(module)


def is_loose(name: str, module: object) -> bool:
    facts = vars(module) if isinstance(module, ModuleType) else {}
    return facts.get("__name__") == name and is_users_source(name, str(facts.get("__file__")))


def is_importable(name: str) -> bool:
    """Whether a worker finds the same module under this name."""
    return name != "__main__" and name in sys.modules and not is_loose(name, sys.modules[name])
