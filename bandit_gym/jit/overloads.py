# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""Compiled stand-ins for the few functions that Numba cannot take as they are."""

import math
from typing import Any

from numba.extending import overload_attribute, overload_method

from bandit_gym.jit import extension
from bandit_gym.jit.extension import Deque, as_list
from bandit_gym.marks import is_deferring

INTRINSICS: dict[int, Any] = {
    id(is_deferring): extension.any_deferred,
}


def fail(*reasons: object) -> None:
    """Stands in for a `NoReturn` function. The caller gets the message from Python."""
    raise ValueError("a check failed")


@overload_method(Deque, "append")
def choose_append(deque, item):
    most = math.inf if deque.maxlen is None else deque.maxlen

    def append(deque, item):
        items = as_list(deque)
        items.append(item)
        if len(items) > most:
            items.pop(0)

    return append


@overload_method(Deque, "appendleft")
def choose_appendleft(deque, item):
    most = math.inf if deque.maxlen is None else deque.maxlen

    def appendleft(deque, item):
        items = as_list(deque)
        items.insert(0, item)
        if len(items) > most:
            items.pop()

    return appendleft


@overload_method(Deque, "extend")
def choose_extend(deque, items):
    def extend(deque, items):
        for item in list(items):
            deque.append(item)

    return extend


@overload_method(Deque, "popleft")
def choose_popleft(deque):
    return lambda deque: as_list(deque).pop(0)


@overload_attribute(Deque, "maxlen")
def choose_maxlen(deque):
    maxlen = deque.maxlen
    return lambda deque: maxlen
