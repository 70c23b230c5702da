"""Which names code only writes to, and which modules it imports, from its bytecode."""

import dis
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType

from bandit_gym.jit.fingerprint import is_platform, nested


def only_written(functions: Iterable[FunctionType]) -> set[str]:
    """The names that are used only to write there, as in `log.append(x)` and `calls[arm] += 1`."""
    written: set[str] = set()
    read: set[str] = set()
    for function in functions:
        for name, owner, is_read in loads_in(function.__code__):
            # Neither `np.log` nor an imported `log` is the user's list of that name.
            found = function.__globals__.get(owner)
            is_library = isinstance(found, ModuleType) and is_platform(found.__name__)
            if not (is_library or (owner == name and callable(found))):
                (read if is_read else written).add(name)
    return written - read


@lru_cache(maxsize=4096)
def loads_in(code: CodeType) -> frozenset[tuple[str, str, bool]]:
    """Each name or text that is loaded, any global that it comes from, and whether it is read."""
    loads = set()
    for part in nested(code):
        steps = list(dis.get_instructions(part))
        # The target of a write begins in the source where the loads that lead to it do.
        stores = {start_of(s) for s in steps if "STORE" in s.opname and "FAST" not in s.opname}
        adds = {start_of(step) for step in steps if step.argval in ("append", "extend", "add")}
        unused = {start_of(step) for step, then in pairwise(steps) if then.opname == "POP_TOP"}
        targets = (stores | (adds & unused)) - {None}
        for before, step in pairwise(steps):
            is_load = "LOAD" in step.opname or step.opname == "IMPORT_FROM"
            if is_load and isinstance(step.argval, str):
                source = before if step.opname in ("LOAD_ATTR", "LOAD_METHOD") else step
                owner = source.argval if source.opname == "LOAD_GLOBAL" else ""
                loads.add((step.argval, owner, start_of(step) not in targets))
    return frozenset(loads)


def start_of(step: dis.Instruction) -> tuple[int | None, int] | None:
    at = step.positions
    return None if at is None or at.col_offset is None else (at.lineno, at.col_offset)


@lru_cache(maxsize=4096)
def modules_imported(code: CodeType) -> tuple[str, ...]:
    """Their names as they are written, with any leading dots."""
    modules = []
    for part in nested(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                modules.append("." * level.argval + step.argval)
    return tuple(modules)
