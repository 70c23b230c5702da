import importlib
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import psutil
import pytest
from distributed import Client
from support import AB_TABLE, ROOT, race, wait_until, write

import bandit_gym
from bandit_gym import AgentError, InputError
from bandit_gym.race.execute import cluster as executors
from bandit_gym.race.store.folder import Folder

AGENTS = """
    import os, random, time
    from pathlib import Path
    from dice import roll

    class Dice:
        def reset(self, problem, rng):
            self.n_arms, self.rng = problem.n_arms, rng
        def act(self, observation):
            return roll(self.n_arms, self.rng)
        def update(self, *step):
            pass

    class Held(Dice):
        "On a worker, it waits until the test lets it go."
        def act(self, observation):
            signals = os.environ.get("SIGNALS")
            while signals and not Path(signals, "go").exists():
                Path(signals, f"{os.getpid()}.held").touch()
                time.sleep(0.05)
            return super().act(observation)

    class Crash(Dice):
        def act(self, observation):
            os._exit(3)

    class Careless(Dice):
        def act(self, observation):
            return random.randrange(2)
"""
RACE = ["--data", "own/ab.csv", "--agents", "ucb", "own/mine.py:Held", "--horizon", "40"]


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The client's folder of agents and tables."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "own").mkdir()
    write(folder / "mine.py", AGENTS)
    write(folder / "dice.py", "def roll(sides, rng): return int(rng.integers(sides))")
    AB_TABLE.to_csv(folder / "ab.csv", index=False)
    return folder


@pytest.fixture
def train(own, cluster):
    words = [*RACE, "--runs=1500", "--cluster", cluster.address, "--out=there"]
    with subprocess.Popen(
        [sys.executable, ROOT / "train.py", *words], stderr=subprocess.PIPE, text=True
    ) as client:
        yield client
        client.kill()


def test_a_race_outlives_a_worker_and_needs_no_shared_files(own, cluster, train, command):
    assert "The split is uneven" in train.stderr.readline()
    assert "no workers yet" in train.stderr.readline()
    assert command("train", *RACE, "--runs=1500", "--jobs=1", "--out=here")[0] == 0
    shutil.rmtree(own)
    doomed, survivor = cluster.add_worker(), cluster.add_worker()
    assert set(map(os.getpgid, cluster.held_jobs(2))) == {doomed.pid, survivor.pid}
    cluster.kill(doomed)
    cluster.let_go()
    assert train.wait(120) == 0, train.stderr.read()
    for name in ("runs", "curves", "progress", "arms", "standings"):
        here, there = (own.parent / folder / f"{name}.csv" for folder in ("here", "there"))
        assert here.read_bytes() == there.read_bytes()


def test_ctrl_c_stops_the_job_on_the_worker(cluster, train):
    worker = cluster.add_worker()
    (job,) = cluster.held_jobs(1)
    train.send_signal(signal.SIGINT)
    assert train.wait(120) == 130
    assert f"--cluster {cluster.address} --out=there" in train.stderr.read()
    wait_until(lambda: not psutil.pid_exists(job))
    assert worker.poll() is None


def test_the_loss_of_the_scheduler_is_named_and_finished_batches_stay(own, cluster, train):
    cluster.add_worker()
    cluster.held_jobs(1)
    cluster.kill(cluster.scheduler)
    assert train.wait(120) == 1
    complaint = train.stderr.read()
    assert "the cluster stopped taking work" in complaint
    assert "Traceback" not in complaint
    assert len(list(own.parent.glob("there/batches/ucb*/*.npz"))) == 6


def test_a_client_races_imported_agents_and_one_that_crashes_costs_nothing(
    own, cluster, monkeypatch
):
    monkeypatch.syspath_prepend(own)
    for name in ("dice", "mine"):
        monkeypatch.setitem(sys.modules, name, None)  # so that it is forgotten afterwards
        del sys.modules[name]
    mine = importlib.import_module("mine")
    cluster.add_worker()
    settings = {"horizon": 30, "runs": 600}
    here = race("Bandit-TwoArm-v0", ["thompson", mine.Dice()], **settings)
    with Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(1)
        before, field = set(client.nthreads()), [mine.Crash(), "thompson", mine.Dice()]
        with pytest.raises(AgentError, match="Crash ended its worker process") as caught:
            bandit_gym.compare("Bandit-TwoArm-v0", field, executor=client, **settings)
        assert caught.value.results.runs.equals(here.runs)
        assert set(client.nthreads()) == before
        careless = "Bandit-TwoArm-v0", [mine.Careless()]
        there = race(*careless, executor=client.get_executor(), **settings)
        assert there.runs.equals(race(*careless, **settings).runs)
        older = executors.software() | {"numpy": "1.0"}
        monkeypatch.setattr(executors, "software", lambda: older)
        with pytest.raises(InputError, match=r"a worker has numpy 2.*this process has 1\.0"):
            race("Bandit-TwoArm-v0", ["ucb"], executor=client, **settings)


def test_the_runs_before_a_failure_or_ctrl_c_are_kept(own, cluster, command):
    slow = """
        import os, pathlib, time
        import numpy as np
        import bandit_gym
        DRAWS = [np.random.default_rng(bandit_gym.run_seeds(0, n)[1]).random() for n in range(6)]
        class Slow:
            def reset(self, problem, rng):
                self.rng, self.run = rng, DRAWS.index(rng.random())
            def act(self, observation):
                if signals := os.environ.get("SIGNALS"):
                    if self.run == 2 and not pathlib.Path(signals, "mended").exists():
                        raise TimeoutError
                    time.sleep(0.15 * (self.run > 1))
                    while self.run == 4 and not pathlib.Path(signals, "go").exists():
                        pathlib.Path(signals, f"{os.getpid()}.held").touch()
                        time.sleep(0.05)
                return int(self.rng.integers(2))
            def update(self, *step): ...
    """
    write(own / "slow.py", slow)
    words = ["--agents", "own/slow.py:Slow", "--horizon=2", "--runs=6"]
    there = [*words, "--cluster", cluster.address, "--out=there"]
    cluster.add_worker()
    with Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(1)
    status, _, complaint = command("train", *there)
    assert (status, "run 2, round 1" in complaint, "keeps 2 of" in complaint) == (1, True, True)
    (cluster.home / "mended").touch()
    with subprocess.Popen([sys.executable, ROOT / "train.py", *there]) as train:
        cluster.held_jobs(1)
        train.send_signal(signal.SIGINT)
    saved = Folder(own.parent / "there").saved_runs("own/slow.py:Slow")
    assert len(saved.read(range(6))) == 4
    cluster.let_go()
    assert command("train", *there)[0] == command("train", *words, "--jobs=1", "--out=here")[0] == 0
    assert bandit_gym.load("there").curves.equals(bandit_gym.load("here").curves)


def test_a_worker_without_bandit_gym_is_named(cluster, tmp_path, command):
    write(tmp_path / "bandit_gym.py", "raise ModuleNotFoundError('no bandit_gym')")
    cluster.add_worker(PYTHONPATH=str(tmp_path))
    status, _, complaint = command("train", "--agents=ucb", "--cluster", cluster.address)
    assert status == 2
    assert "install this bandit-gym on every worker" in complaint


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "", "nonsense://"])
def test_an_address_that_does_not_answer_is_refused(address, command, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = address.format(port=silent.getsockname()[1])
        status, _, complaint = command("train", "--agents=ucb", "--cluster", address)
    assert status == 2
    assert "the address that dask scheduler prints" in complaint
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "pool", [lambda: ThreadPoolExecutor(2), lambda: ProcessPoolExecutor(1, get_context("spawn"))]
)
def test_any_executor_gives_the_same_runs(pool):
    settings = {"horizon": 30, "runs": 2000}
    with pool() as executor:
        there = race("Bandit-TwoArm-v0", ["thompson"], executor=executor, jobs=2, **settings)
    assert there.runs.equals(race("Bandit-TwoArm-v0", ["thompson"], **settings).runs)


def test_what_is_no_executor_is_refused():
    with pytest.raises(InputError, match="must be a Dask Client"):
        race("Bandit-TwoArm-v0", ["ucb"], executor="tcp://127.0.0.1:8786")
