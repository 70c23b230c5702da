"""Plays one agent's runs on one task: compiled where it can, in chunks, with faults named."""

import copy
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bandit_gym.engine.layout import Uncompilable
from bandit_gym.engine.learning import let_learn
from bandit_gym.engine.loop import Run
from bandit_gym.engine.seeds import seeds_of
from bandit_gym.errors import AgentError, CannotPlay, CompileWarning
from bandit_gym.protocol import Agent, Floats, Problem
from bandit_gym.tasks.base import Task
from bandit_gym.tasks.streams import world_of

if TYPE_CHECKING:
    from bandit_gym.engine.machine import Machine

PACKAGE = Path(__file__).parents[1]
MOST_MARKS = 1000
CHUNK_SECONDS = 0.1
REHEARSAL_ROUNDS, REHEARSAL_SECONDS = 500, 0.25


def marks_for(horizon: int) -> NDArray[np.int64]:
    """The evenly spaced rounds at which curves are kept. The last is the horizon."""
    count = min(horizon, MOST_MARKS)
    return np.arange(1, count + 1) * horizon // count


def empty_record(problem: Problem, *shape: int) -> tuple[NDArray[Any], Floats]:
    """Room for actions and rewards."""
    if problem.action == "mixture":
        return np.zeros((*shape, problem.n_arms)), np.zeros(shape)
    return np.zeros(shape, np.int64), np.zeros(shape)


class Player:
    """One agent on one task. With a `machine` the rounds are compiled, and without it Python."""

    def __init__(
        self, label: str, task: Task, agent: Any, seed: int, machine: "Machine | None" = None
    ) -> None:
        self.label, self.task, self.agent, self.seed = label, task, agent, seed
        self.machine = machine
        self.is_learner = not isinstance(agent, Agent)
        self.marks = marks_for(task.horizon)
        self.chunk = 16

    def start(
        self, number: int, trace: Floats, actions: NDArray[Any], rewards: Floats
    ) -> tuple[Run, np.random.Generator]:
        """Reset the task and the agent as the seeds of run `number` say."""
        env_seed, agent_seed = seeds_of(self.seed, number)
        self.task.reset(world_of(env_seed))
        rng = np.random.default_rng(agent_seed)
        if not self.is_learner:
            try:
                self.agent.reset(self.task.problem, rng)
            except CannotPlay:
                raise
            except Exception as error:
                raise fault(self.label, f"run {number}, in reset()", error) from None
        return Run(self.task, self.agent, self.marks, trace, actions, rewards), rng

    def fresh_run(self, number: int, recorded: int = 0) -> Run:
        trace = np.zeros((len(self.marks), 3))
        return self.start(number, trace, *empty_record(self.task.problem, recorded))[0]

    def warm_up(self) -> None:
        """Load compiled code and libraries now, so that they do not count as play."""
        if self.machine and not self.machine.programs:
            self.machine.prepare(self.fresh_run(0))
        if self.is_learner and hasattr(self.agent, "warm_up"):
            self.agent.warm_up()

    def play(
        self,
        number: int,
        trace: Floats,
        actions: NDArray[Any],
        rewards: Floats,
        report: Callable[[int], None],
    ) -> None:
        """Play a whole run into the arrays, and now and then report the rounds done."""
        run, rng = self.start(number, trace, actions, rewards)
        if self.is_learner:
            with self.blamed(number, run):
                let_learn(run, rng, lambda: report(run.round))
            return
        while run.round < self.task.horizon:
            began, first = time.perf_counter(), run.round
            self.advance(number, run, min(first + self.chunk, self.task.horizon))
            # Size the next chunk so that Ctrl-C and the progress bar get their turn soon.
            fit = (run.round - first) * CHUNK_SECONDS / (time.perf_counter() - began + 1e-9)
            self.chunk = max(1, int(min(fit, 4 * self.chunk)))
            report(run.round)

    def advance(self, number: int, run: Run, stop: int) -> None:
        if self.machine is None:
            with self.blamed(number, run):
                run.play(stop)
            return
        try:
            self.machine.play(run, stop)
        except Uncompilable as reason:
            # The fields took new types in mid-run. Python can go on from here with the same pulls.
            warn_of_python(self.label, str(reason))
            self.machine = None
        except Exception as error:
            # Compiled code has no traceback: the same run as Python gives one.
            replay = self.fresh_run(number)
            with self.blamed(number, replay):
                replay.play(stop)
            raise self.disagreement(f"run {number} raised {error!r} only when compiled") from None

    def rehearse(self) -> None:
        """Play the start of the first run both ways, and compare. May raise `Uncompilable`."""
        assert self.machine is not None
        rounds = min(self.task.horizon, REHEARSAL_ROUNDS)
        untouched = copy.deepcopy(self.agent)
        plain, deadline = self.fresh_run(0, rounds), time.perf_counter() + REHEARSAL_SECONDS
        with self.blamed(0, plain):
            while plain.round < rounds and (not plain.round or time.perf_counter() < deadline):
                plain.play(min(plain.round + 10, rounds))
        self.agent = untouched
        fast = self.fresh_run(0, rounds)
        self.machine.prepare(fast)
        self.advance(0, fast, plain.round)
        same = np.isclose(plain.actions, fast.actions, rtol=0, atol=1e-9).reshape(rounds, -1)
        for first in np.flatnonzero(~same.all(axis=1))[:1] if self.machine else ():
            raise self.disagreement(
                f"in round {first + 1} of run 0 it played {plain.actions[first]} as Python"
                f" and {fast.actions[first]} when compiled"
            )

    def disagreement(self, what: str) -> AgentError:
        return AgentError(
            f"{self.label}: {what}. The usual causes are randomness that is not from reset's rng,"
            " state that survives reset, and integers past 2**63."
            " Mend it, remove @compiled, or pass --no-compile."
        )

    @contextmanager
    def blamed(self, number: int, run: Run) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            where = f"run {number}, round {min(run.round + 1, self.task.horizon)}"
            raise fault(self.label, where, error) from None


def warn_of_python(label: str, reason: str) -> None:
    message = f"{label} will not compile, and runs as Python. {reason}"
    warnings.warn(message, CompileWarning, stacklevel=1)


def fault(label: str, where: str, error: BaseException) -> AgentError:
    """An error that holds the traceback of the user's own frames, and survives pickling."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if PACKAGE not in Path(frame.filename).parents
        and not frame.filename.endswith("contextlib.py")
    ]
    return AgentError(f"{label} failed in {where}:\n{''.join(report.format()).rstrip()}")
