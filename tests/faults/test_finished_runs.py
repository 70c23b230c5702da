"""However a race stops, no finished run is played again, and it ends as an unbroken one."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from faults.harness import ending, outcome, wait_for
from support import race, write

import bandit_gym
from bandit_gym import AgentError, InputError

PAID = """
    import pathlib, time
    import numpy as np
    import bandit_gym
    from mine import MISHAPS
    DRAWS = [np.random.default_rng(bandit_gym.run_seeds(0, n)[1]).random() for n in range(12)]

    class Paid:
        def reset(self, problem, rng):
            self.rng, self.run, self.round = rng, DRAWS.index(rng.random()), 0
        def act(self, observation):
            self.round += 1
            if (self.run, self.round) == (9, 3) and pathlib.Path("mishap").exists():
                MISHAPS[pathlib.Path("mishap").read_text()]()
            with open("bill", "a") as bill:
                print(self.run, file=bill)
            time.sleep(0.005)
            return int(self.rng.random() < 0.5)
        def update(self, observation, action, reward, next_observation): ...
"""
TRAIN = ["train", "--agents", "paid.py:Paid", "--horizon", 3, "--runs", 12]


@pytest.mark.parametrize(
    ("mishap", "jobs", "words"),
    [
        ("raise", 1, "failed in run 9, round 3"),
        ("raise", 2, "The folder keeps 9 of its 12 runs"),
        ("die", 2, "ended its worker process in runs 9 to 11"),
        ("die", 1, ""),
        ("stall", 2, "To go on from here"),
    ],
)
def test_only_the_broken_run_is_paid_for_twice(launch, command, mishap, jobs, words):
    write(Path("paid.py"), PAID)
    Path("mishap").write_text(mishap)
    process = launch(*TRAIN, "--jobs", jobs, "--out", "out")
    if mishap == "stall":
        wait_for(process, "stalled-*")
        os.killpg(process.pid, signal.SIGINT)
    status, errors = ending(process)
    assert status
    assert words in errors
    Path("mishap").unlink()
    assert command(*TRAIN, "--jobs", 1, "--out", "out")[0] == 0
    assert np.bincount(np.loadtxt("bill", int)).tolist() == [3] * 9 + [5, 3, 3]
    assert command(*TRAIN, "--jobs", 1, "--out", "whole")[0] == 0
    assert outcome("out") == outcome("whole")


def flaky(error):
    """An agent that logs its pulls, and raises in the run that $FAIL_AT names."""
    log = []
    draws = [np.random.default_rng(bandit_gym.run_seeds(0, n)[1]).random() for n in range(260)]

    class Flaky:
        calls = 0

        def reset(self, problem, rng):
            self.rng, self.run = rng, draws.index(rng.random())

        def act(self, observation):
            if os.getenv("FAIL_AT") == str(self.run):
                raise error
            log.append(self.run)
            Flaky.calls += 1
            return int(self.rng.random() < 0.5)

        def update(self, observation, action, reward, next_observation): ...

    return Flaky(), log


def play(agent, **settings):
    return race("Bandit-TwoArm-v0", {"x": agent}, horizon=2, runs=260, record=True, **settings)


@pytest.mark.parametrize(
    ("error", "seen"), [(TimeoutError, AgentError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_quick_runs_are_kept_too_and_a_log_is_no_edit(monkeypatch, error, seen):
    agent, log = flaky(error)
    for run in (3, 7, 255):
        monkeypatch.setenv("FAIL_AT", str(run))
        with pytest.raises(seen):
            play(agent, out="out")
    monkeypatch.delenv("FAIL_AT")
    resumed = play(agent, out="out")
    assert (log, agent.calls) == (sorted([*range(260)] * 2), 520)
    whole = play(agent)
    for table in ("runs", "curves", "progress", "arms"):
        assert getattr(resumed, table).equals(getattr(whole, table))
    assert np.array_equal(resumed.actions["x"], whole.actions["x"])


def test_without_a_folder_the_error_has_the_runs(monkeypatch):
    agent, _ = flaky(TimeoutError)
    whole = play(agent)
    monkeypatch.setenv("FAIL_AT", "255")
    with pytest.raises(AgentError, match="run 255, round 1") as caught:
        play(agent)
    assert caught.value.runs.equals(whole.runs[:255])


def test_the_runs_of_another_agent_are_not_mixed_in(monkeypatch):
    monkeypatch.setenv("FAIL_AT", "3")
    with pytest.raises(AgentError):
        play(flaky(TimeoutError)[0], out="out")
    with pytest.raises(InputError, match="have changed since"):
        play(flaky(OSError)[0], out="out")
