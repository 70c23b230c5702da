"""Where jobs run: in this process, or in local workers."""

import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self, TypeAlias

import loky

from bandit_gym.arguments import whole
from bandit_gym.engine.runner import Report
from bandit_gym.race.execute.pickling import pack
from bandit_gym.race.execute.worker import Reply, Worker

Call: TypeAlias = Callable[[Report], Any]

MAX_JOBS = 1024


class Executor:
    """Plays each job at once, in this process."""

    size = 1
    """How many jobs it takes at a time."""

    def expect_compiled(self, jobs: int) -> None:
        """Get ready for this many jobs, which wait for a trial run."""

    def submit(self, job: Call, report: Report) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(job(report))
        except Exception as error:
            future.set_exception(error)
        return future

    def outcome_of(self, future: Future[Any]) -> Any:
        """What the job returned, or the error that it raised."""
        return future.exception() or future.result()

    def look_in(self) -> None:
        """Called several times a second while jobs run."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Stop every job that still runs."""


class RemoteExecutor(Executor):
    """An executor whose jobs travel to a `Worker`."""

    def outcome_of(self, future: Future[Any]) -> Any:
        reply = super().outcome_of(future)
        if not isinstance(reply, Reply):
            return reply
        for message, kind in reply.warnings:
            warnings.warn(message, kind, stacklevel=1)
        return reply.result


class ProcessPool(RemoteExecutor):
    def __init__(self, size: int) -> None:
        self.size = size
        self.workers: list[Worker] = []

    def expect_compiled(self, jobs: int) -> None:
        while len(self.workers) < min(jobs, self.size):
            self.workers.append(Worker())
            self.workers[-1].warm_up()

    def submit(self, job: Call, report: Report) -> Future[Any]:
        if all(worker.is_busy() for worker in self.workers):
            self.workers.append(Worker())
        free = next(worker for worker in self.workers if not worker.is_busy())
        return free.start(pack(job), report)

    def look_in(self) -> None:
        for worker in self.workers:
            worker.relay_reports()

    def __exit__(self, *error: object) -> None:
        while self.workers:
            self.workers.pop().stop()


def job_count(jobs: int | None) -> int:
    return loky.cpu_count() if jobs is None else whole("jobs", jobs, most=MAX_JOBS)


def local_executor(jobs: int | None) -> Executor:
    size = job_count(jobs)
    return Executor() if size == 1 else ProcessPool(size)
