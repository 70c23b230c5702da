"""A process that plays one job at a time, so that a job which kills it takes no other."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from typing import Any

import loky

from bandit_gym.engine.runner import Report
from bandit_gym.race.execute.replies import Reply, reply_to

REPORT_SECONDS = 0.2
SETTINGS = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    # Loky would take the import of torch for a leak, and restart the worker after every run.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}


class Worker:
    def __init__(self, idle_seconds: float | None = None) -> None:
        self.inbox, self.outbox = Pipe(duplex=False)
        self.idle_seconds = idle_seconds
        self.pool = self.new_pool()
        self.future: Future[Reply] | None = None

    def new_pool(self) -> Any:
        return loky.ProcessPoolExecutor(
            1,
            timeout=self.idle_seconds,
            initializer=settle_in,
            initargs=(self.outbox, os.getpid()),
            env=SETTINGS,
        )

    def warm_up(self) -> None:
        with ctrl_c_held():
            self.pool.submit(load_compiler)

    def start(self, packed_job: bytes, report: Report) -> Future[Reply]:
        self.relay_reports()
        self.report = report
        with ctrl_c_held():
            try:
                future: Future[Reply] = self.pool.submit(run_in_worker, packed_job)
            except loky.BrokenProcessPool:
                self.pool = self.new_pool()
                future = self.pool.submit(run_in_worker, packed_job)
            self.future = future
        return future

    def is_busy(self) -> bool:
        return self.future is not None and not self.future.done()

    def relay_reports(self) -> None:
        while self.inbox.poll():
            rounds = self.inbox.recv()
            if self.is_busy():
                self.report(rounds)

    def stop(self) -> None:
        self.pool.shutdown(kill_workers=True)
        self.inbox.close()
        self.outbox.close()


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """A process that starts meanwhile inherits the hold, and so is deaf until it settles in."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # or its start would lift the hold
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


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


def load_compiler() -> None:
    from bandit_gym.jit.extension import ready_context

    ready_context()


def run_in_worker(packed_job: bytes) -> Reply:
    next_report = time.monotonic() + REPORT_SECONDS

    def report(rounds: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            next_report = time.monotonic() + REPORT_SECONDS
            with suppress(OSError):
                channel[0].send(rounds)

    try:
        return reply_to(pickle.loads(packed_job), report)
    except KeyboardInterrupt as error:  # a worker is deaf to Ctrl-C, so the job itself raised it
        raise RuntimeError("it raised KeyboardInterrupt") from error
