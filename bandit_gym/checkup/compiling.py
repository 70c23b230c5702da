"""Whether `@compiled` works on an agent, gives the same pulls, and pays."""

import inspect
import linecache
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from bandit_gym.checkup.easy_tasks import EasyTask
from bandit_gym.checkup.findings import Finding
from bandit_gym.checkup.loading import copy_of
from bandit_gym.checkup.monitoring import crash, where_they_differ
from bandit_gym.engine.faults import reason_from
from bandit_gym.engine.loop import Run
from bandit_gym.engine.runner import Runner, RunSpec, play_until
from bandit_gym.marks import is_compiled
from bandit_gym.protocol import compiled
from bandit_gym.source import is_ours

HORIZON, TRACED_ROUNDS, SMALL_GAIN = 10_000, 1000, 3


def check_compiling(agent: Any, tasks: list[EasyTask]) -> Finding:
    """Only on the first task, since each takes seconds to compile."""
    is_marked = is_compiled(agent)
    with marked(agent):
        return compare_both_ways(agent, tasks[0].stretched_for(agent, HORIZON), is_marked)


@contextmanager
def marked(agent: Any) -> Iterator[None]:
    """Mark the agent's class for now, if its author has not."""
    if is_compiled(agent):
        yield
        return
    cls = compiled(type(agent))
    try:
        yield
    finally:
        del cls.__compiled__


def compare_both_ways(agent: Any, easy: EasyTask, is_marked: bool) -> Finding:
    from bandit_gym.jit.binding import CompiledPlay

    compiled_play, plain_seconds, fast_seconds = CompiledPlay(), 0.0, 0.0
    # Where no arm is the best, choices stay close, and a small error changes one.
    for number, best in enumerate((None, 0)):
        plain = fresh_run(agent, easy, best, number)
        try:
            plain_seconds += seconds_of(Run.play, plain)
        except (Exception, SystemExit) as error:
            raise crash(easy, f"round {plain.round + 1:,}", error) from None
        Runner(RunSpec("It", easy.build(best), copy_of(agent)), compiled_play).survey()
        fast = fresh_run(agent, easy, best, number)
        try:
            compiled_play.prepare(fast)
            fast_seconds += seconds_of(compiled_play, fast)
        except Exception as error:
            return uncompilable(reason_from(error), is_marked)
        if parting := where_they_differ(plain.actions, fast.actions):
            return Finding(
                "compiling",
                # Without the mark, no race would play the run that differs.
                "fault" if is_marked else "warning",
                f"On {easy}, the Python run and the compiled one differ {parting}. The usual"
                " cause is state kept outside the object. Mend that, or do without @compiled.",
            )
    gain = plain_seconds / fast_seconds
    result = (
        f"the same pulls in two runs of {easy.horizon:,} on {easy.kind.name},"
        f" {gain:,.{int(gain < 10)}f} times as fast as Python."
    )
    if gain < SMALL_GAIN:
        result += slowest_line(fresh_run(agent, easy, None, 0))
    if is_marked:
        return Finding("compiling", "ok", f"@compiled works: {result}")
    advice = "Put @bandit_gym.compiled above the class."
    return Finding("compiling", "note", f"@compiled would work: {result} {advice}")


def slowest_line(run: Run) -> str:
    """A sentence on the agent's slowest line in Python. If compiling gains little, it is why."""
    classes = [each for each in type(run.agent).__mro__ if not is_ours(each.__module__)]
    methods = [each for cls in classes for each in vars(cls).values() if inspect.isfunction(each)]
    files = {each.__code__.co_filename for each in methods}
    seconds: dict[tuple[str, int] | None, float] = defaultdict(float)
    place, began = None, time.perf_counter()

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal place, began
        if frame.f_code.co_filename not in files:
            return None
        seconds[place] += time.perf_counter() - began
        current = frame.f_back or frame if event == "return" else frame
        path, began = current.f_code.co_filename, time.perf_counter()
        place = (path, current.f_lineno) if path in files else None
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        play_until(run, Run.play, TRACED_ROUNDS)
    finally:
        sys.settrace(previous)
    if not (lines := [each for each in seconds if each]):
        return ""
    path, line = max(lines, key=seconds.__getitem__)
    return (
        " A library's call is no faster when compiled, and the slowest line is"
        f" {path}, line {line}: `{linecache.getline(path, line).strip()}`."
    )


def fresh_run(agent: Any, easy: EasyTask, best: int | None, number: int) -> Run:
    return Runner(RunSpec("It", easy.build(best), copy_of(agent))).fresh_run(number, easy.horizon)


def seconds_of(play: Any, run: Run) -> float:
    began = time.perf_counter()
    play_until(run, play, run.last_round)
    return time.perf_counter() - began


def uncompilable(reason: str, is_marked: bool) -> Finding:
    if is_marked:
        message = f"It is marked @compiled, but would run as Python. {reason}"
        return Finding("compiling", "warning", message)
    return Finding("compiling", "note", f"@compiled would not work as it stands. {reason}")
