"""Where jobs run: in this process, or in local workers."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Self, TypeAlias

import loky

from bandit_gym.arguments import whole
from bandit_gym.errors import AgentError, InputError
from bandit_gym.experiment.batch import Report
from bandit_gym.experiment.packing import pack

Job: TypeAlias = Callable[[Report], Any]

MAX_JOBS = 1024
REPORT_SECONDS = 0.2
WORKER_SETTINGS = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    # Loky would take the import of torch for a leak, and restart the worker after every run.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}


class Crew:
    """Plays each job at once, in this process."""

    size = 1

    def submit(self, job: Job, report: Report) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(job(report))
        except (AgentError, InputError) as error:
            future.set_exception(error)
        return future

    def relay_reports(self) -> None:
        """Pass on the progress that running jobs have reported."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Stop every job that still runs."""


class LocalWorkers(Crew):
    """One pool of one process per worker, so that a job which kills its process takes no other."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.workers: list[Worker] = []

    def submit(self, job: Job, report: Report) -> Future[Any]:
        for worker in [each for each in self.workers if each.has_died()]:
            worker.stop()
            self.workers.remove(worker)
        if all(worker.is_busy() for worker in self.workers):
            self.workers.append(Worker())
        return next(worker for worker in self.workers if not worker.is_busy()).start(job, report)

    def relay_reports(self) -> None:
        for worker in self.workers:
            worker.relay_reports()

    def __exit__(self, *error: object) -> None:
        while self.workers:
            self.workers.pop().stop()


def crew_for(jobs: int | None) -> Crew:
    size = loky.cpu_count() if jobs is None else whole("jobs", jobs, most=MAX_JOBS)
    return Crew() if size == 1 else LocalWorkers(size)


class Worker:
    def __init__(self) -> None:
        self.inbox, self.outbox = Pipe(duplex=False)
        self.pool = loky.ProcessPoolExecutor(
            1, initializer=settle_in, initargs=(self.outbox, os.getpid()), env=WORKER_SETTINGS
        )
        self.future: Future[Any] | None = None

    def start(self, job: Job, report: Report) -> Future[Any]:
        self.relay_reports()
        self.report = report
        future: Future[Any] = self.pool.submit(run_in_worker, pack(job))
        self.future = future
        return future

    def is_busy(self) -> bool:
        return self.future is not None and not self.future.done()

    def has_died(self) -> bool:
        if self.future is None or self.is_busy():
            return False
        return isinstance(self.future.exception(), loky.BrokenProcessPool)

    def relay_reports(self) -> None:
        while self.inbox.poll():
            rounds = self.inbox.recv()
            if self.is_busy():
                self.report(rounds)

    def stop(self) -> None:
        self.pool.shutdown(kill_workers=True)
        self.inbox.close()
        self.outbox.close()


# What follows runs in the worker.

channel: list[Connection] = []


def settle_in(outbox: Connection, parent: int) -> None:
    channel.append(outbox)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends us
    threading.Thread(target=leave_with, args=(parent,), daemon=True).start()


def leave_with(parent: int) -> None:
    """End this process if its parent is killed."""
    while os.getppid() == parent:
        time.sleep(REPORT_SECONDS)
    os._exit(1)


def run_in_worker(pickled_job: bytes) -> Any:
    next_report = time.monotonic() + REPORT_SECONDS

    def report(rounds: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            next_report = time.monotonic() + REPORT_SECONDS
            with suppress(OSError):
                channel[0].send(rounds)

    return pickle.loads(pickled_job)(report)
