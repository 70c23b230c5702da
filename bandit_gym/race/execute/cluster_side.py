"""What a cluster's own process does with a job: it hands it to a `Worker`, and waits.

So an agent cannot crash the cluster, its threads use a core each, and a job can be stopped.
"""

import multiprocessing.util
import sys
import threading
from concurrent.futures import CancelledError, wait
from contextlib import suppress

import numpy as np
import scipy

from bandit_gym.errors import InputError
from bandit_gym.race.execute.replies import Reply
from bandit_gym.race.execute.worker import REPORT_SECONDS, Worker
from bandit_gym.source import source_hash

IDLE_SECONDS = 20
this_thread = threading.local()


def software() -> dict[str, str]:
    """What must agree for two machines to give the same numbers."""
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "bandit-gym with source": source_hash(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }


def host(clients: dict[str, str], packed_job: bytes) -> Reply | BaseException:
    """The job's reply, or what it raised. What this raises itself is no fault of the job."""
    for name, version in clients.items():
        if (ours := software().get(name)) != version:
            raise InputError(
                f"a worker has {name} {ours}, and this process has {version}; install the same on"
                " both, and restart the workers"
            )
    worker = own_worker()
    future = worker.start(packed_job, lambda rounds: None)
    while not wait([future], REPORT_SECONDS).done and not is_cancelled():
        worker.relay_reports()
    if not future.done():
        vars(this_thread).pop("worker").stop()
        return CancelledError()
    return future.exception() or future.result()


def own_worker() -> Worker:
    if not hasattr(this_thread, "worker"):
        # A daemon may start no process, lest it be orphaned. Ours end with their parent.
        multiprocessing.current_process().daemon = False
        this_thread.worker = worker = Worker(IDLE_SECONDS)
        # A pool's process waits for its children before it exits.
        multiprocessing.util.Finalize(None, worker.stop, exitpriority=100)
    own: Worker = this_thread.worker
    return own


def is_cancelled() -> bool:
    """Whether this is a Dask task that no client waits for any more."""
    if dask := sys.modules.get("distributed"):
        with suppress(ValueError):  # Dask is loaded, but does not run this thread
            worker = dask.get_worker()
            task = worker.state.tasks.get(worker.get_current_task())
            return task is None or task.state == "cancelled"
    return False
