"""Mishaps outside an agent's rounds: in `reset`, and in a worker that starts or waits."""

import os
import signal
import tomllib
from concurrent.futures import wait
from pathlib import Path

import pytest
from faults.harness import PATIENCE, RACE, SETTINGS, ending
from support import ROOT, wait_until, write

import bandit_gym
from bandit_gym.race.execute.executors import ProcessPool

QUITTERS = """
    import asyncio, sys
    from mine import Unlucky
    class Exits(Unlucky):
        def reset(self, problem, rng):
            super().reset(problem, rng)
            if self.is_due:
                sys.exit(0)
    class Cancelled(Unlucky):
        def act(self, observation):
            raise asyncio.CancelledError
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_is_no_exception_still_costs_the_others_nothing(command, jobs):
    write(Path("quit.py"), QUITTERS)
    agents = ["quit.py:Exits", "quit.py:Cancelled", "random"]
    words = ["--agents", *agents, *SETTINGS, "--no-compile", "--jobs", jobs, "--out", "out"]
    status, _, errors = command("train", *words)
    assert (status, "Exits failed" in errors, "Cancelled failed" in errors) == (1, True, True)
    assert list(bandit_gym.load("out").summary["agent"]) == ["random"]


def test_a_worker_that_is_starting_takes_no_notice_of_ctrl_c(launch):
    stall_at_start = """
        import os, pathlib, sys, time
        if "--process-name" in sys.orig_argv:
            pathlib.Path(f"starting-{os.getpid()}").touch()
            while not os.path.exists("go"):
                time.sleep(0.01)
    """
    write(Path("sitecustomize.py"), stall_at_start)
    path = os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")])
    process = launch(*RACE, "--jobs", 2, "--out", "out", PYTHONPATH=path)
    wait_until(lambda: len(list(Path().glob("starting-*"))) == 2)
    for marker in Path().glob("starting-*"):
        os.kill(int(marker.name.removeprefix("starting-")), signal.SIGINT)
    Path("go").touch()
    assert ending(process) == (0, "")


def test_workers_stop_without_pgrep(launch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert any(each.startswith("psutil") for each in project["dependencies"])
    assert ending(launch(*RACE, "--jobs", 2, "--out", "out", PATH="")) == (0, "")


def test_a_worker_that_dies_between_jobs_is_replaced():
    def worker_of(executor):
        future = executor.submit(lambda report: os.getpid(), print)
        wait([future], PATIENCE)
        return executor.reply_of(future).result

    with ProcessPool(2) as executor:
        first = worker_of(executor)
        watcher = executor.workers[0].pool._executor_manager_thread
        os.kill(first, signal.SIGKILL)
        watcher.join(PATIENCE)  # it ends once it has seen the death
        second = worker_of(executor)
    assert isinstance(second, int)
    assert second != first
