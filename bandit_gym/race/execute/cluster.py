"""Jobs on the user's own executor, or on a Dask cluster."""

import logging
import pickle
import sys
import time
import warnings
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, Self

from bandit_gym.engine.runner import Report
from bandit_gym.errors import INSTALL, InputError
from bandit_gym.race.execute.cluster_side import host, software
from bandit_gym.race.execute.executors import MAX_JOBS, Executor, RemoteExecutor, job_count
from bandit_gym.race.execute.pickling import pack
from bandit_gym.race.execute.replies import Call, Reply

CONNECT_SECONDS, HEADCOUNT_SECONDS = 5, 1


class Hosted:
    """Unpickling it plays the job. So a scheduler passes on bytes, and needs no bandit-gym."""

    def __init__(self, packed_job: bytes) -> None:
        self.packed_job = packed_job

    def __reduce__(self) -> tuple[Any, ...]:
        return host, (software(), self.packed_job)


class UsersExecutor(RemoteExecutor):
    shares_files = False

    def __init__(self, executor: futures.Executor, size: int) -> None:
        self.executor, self.size = executor, size
        self.futures: set[Future[Any]] = set()

    def submit(self, job: Call, report: Report) -> Future[Any]:
        parcel = pickle.dumps(Hosted(pack(job)))
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")  # the user's table
                future = self.executor.submit(pickle.loads, parcel)
        except Exception as error:
            raise lost(error) from None
        self.futures.add(future)
        return future

    def reply_of(self, future: Future[Any]) -> Reply:
        self.futures.discard(future)
        try:
            future.result()
        except InputError:
            raise
        except ImportError as error:
            raise InputError(
                f"a worker cannot start ({error}); install this bandit-gym on every worker"
            ) from None
        except Exception as error:
            raise lost(error) from None
        return super().reply_of(future)

    def __exit__(self, *error: object) -> None:
        while self.futures:
            self.futures.pop().cancel()


class DaskExecutor(UsersExecutor):
    """Keeps every thread of the cluster busy, as workers come and go."""

    def __init__(self, client: Any, executor: futures.Executor, most_jobs: int) -> None:
        super().__init__(executor, size=1)
        self.client, self.most_jobs, self.next_headcount = client, most_jobs, 0.0

    def __enter__(self) -> Self:
        if not self.count_threads():
            warnings.warn("the cluster has no workers yet; waiting for one", stacklevel=1)
        return self

    def look_in(self) -> None:
        if time.monotonic() > self.next_headcount:
            self.count_threads()

    def count_threads(self) -> int:
        try:
            threads: int = sum(self.client.nthreads().values())
        except Exception as error:
            raise lost(error) from None
        self.size = min(max(threads, 1), self.most_jobs)
        self.next_headcount = time.monotonic() + HEADCOUNT_SECONDS
        return threads


class DaskAtAddress(DaskExecutor):
    """A Dask cluster to which we make our own connection."""

    def __init__(self, address: str, jobs: int | None) -> None:
        client = connect(address)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what went wrong
        super().__init__(client, client.get_executor(pure=False), most_jobs(jobs))

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self.client.close(timeout=CONNECT_SECONDS)


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"--cluster needs Dask: run {INSTALL['cluster']}") from None
    advice = "give the address that dask scheduler prints, as in tcp://127.0.0.1:8786"
    if not address.strip():
        raise InputError(f"the cluster's address is empty; {advice}")
    dial = partial(Client, address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    try:
        # Dask's own timeout does not cover a server that accepts the call and says nothing.
        with ThreadPool(1) as thread:
            return thread.apply_async(dial).get(CONNECT_SECONDS + 1)
    except Exception as error:
        reason = str(error) or "timed out"
        raise InputError(f"no Dask scheduler answers at {address!r} ({reason}); {advice}") from None


def users_executor(executor: Any, jobs: int | None) -> Executor:
    dask = sys.modules.get("distributed")
    client = getattr(executor, "_client", executor)  # Dask's executor knows its client
    if dask and isinstance(client, dask.Client):
        sender = client.get_executor(pure=False) if executor is client else executor
        return DaskExecutor(client, sender, most_jobs(jobs))
    if not isinstance(executor, futures.Executor):
        raise InputError(
            f"executor must be a Dask Client or a concurrent.futures.Executor; got {executor!r}"
        )
    return UsersExecutor(executor, job_count(jobs))


def most_jobs(jobs: int | None) -> int:
    return MAX_JOBS if jobs is None else job_count(jobs)


def lost(error: Exception) -> ConnectionError:
    return ConnectionError(
        f"the cluster stopped taking work ({str(error) or type(error).__name__})"
    )
