"""Where jobs run: in this process, or in local workers."""

import sys
from concurrent.futures import Future
from functools import lru_cache
from typing import Any, Self

import loky
from threadpoolctl import ThreadpoolController

from bandit_gym.arguments import whole
from bandit_gym.engine.runner import Report
from bandit_gym.race.execute.pickling import pack
from bandit_gym.race.execute.replies import Call, Reply, reply_to
from bandit_gym.race.execute.worker import Worker

MAX_JOBS = 1024


class Executor:
    """Plays each job at once, in this process."""

    size = 1
    """How many jobs it takes at a time."""
    shares_files = True
    """Whether its jobs can write to the results folder."""

    def expect_compiled(self, jobs: int) -> None:
        """Get ready for this many jobs, which wait for a trial run."""

    def submit(self, job: Call, report: Report) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            # As in a worker. On small arrays, more threads only fight over the cores.
            with thread_pools(len(sys.modules)).limit(limits=1):
                future.set_result(reply_to(job, report))
        except Exception as error:
            future.set_exception(error)
        return future

    def reply_of(self, future: Future[Any]) -> Reply:
        reply = future.exception() or future.result()
        return reply if isinstance(reply, Reply) else Reply(reply)

    def look_in(self) -> None:
        """Called several times a second while jobs run."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Stop every job that still runs."""


class RemoteExecutor(Executor):
    """An executor whose jobs travel to a `Worker`."""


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


@lru_cache(maxsize=1)
def thread_pools(modules_loaded: int) -> Any:
    """Those of BLAS and OpenMP. The search is slow, and only an import can bring another."""
    return ThreadpoolController()


def job_count(jobs: int | None) -> int:
    return loky.cpu_count() if jobs is None else whole("jobs", jobs, most=MAX_JOBS)


def local_executor(jobs: int | None) -> Executor:
    size = job_count(jobs)
    return Executor() if size == 1 else ProcessPool(size)
