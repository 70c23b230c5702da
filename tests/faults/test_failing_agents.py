"""An agent that fails costs the others nothing."""

import shutil
from pathlib import Path

import pandas as pd
from faults.harness import INTO_OUT, RACE, SETTINGS, UNLUCKY, ending, stamps

import bandit_gym


def test_agents_that_raise_exit_or_kill_their_worker(launch, unbroken):
    raises, exits, dies = (f"{UNLUCKY}({mishap!r})" for mishap in ("raise", "exit", "die"))
    agents = [dies, raises, "ucb", exits, UNLUCKY]
    process = launch("train", "--agents", *agents, *SETTINGS, "--jobs", 2, "--out", "out")
    status, errors = ending(process)
    assert status == 1
    assert f"{raises} failed in run 600, round 1" in errors
    assert f"{exits} failed in run 600, round 1" in errors
    assert f"{dies} ended its worker process" in errors
    pd.testing.assert_frame_equal(bandit_gym.load("out").runs, bandit_gym.load(unbroken).runs)


def test_one_that_fails_in_an_extension_leaves_no_old_result(command, monkeypatch, recovers):
    assert command(*RACE, "--runs", 500, *INTO_OUT)[0] == 0
    (notes := Path("out/tensorboard/notes.txt")).touch()
    with monkeypatch.context() as patch:
        patch.setenv("MISHAP", "raise")
        assert command(*RACE, *INTO_OUT)[0] == 1
    assert list(bandit_gym.load("out").summary["agent"]) == ["ucb"]
    assert {path.name for path in notes.parent.iterdir()} == {"ucb", notes.name}
    notes.unlink()
    recovers()


def test_if_all_fail_in_an_extension_there_are_no_results(command):
    words = ["train", "--agents", f"{UNLUCKY}('raise')", *SETTINGS, *INTO_OUT]
    assert command(*words, "--runs", 500)[0] == 0
    assert command(*words)[0] == 1
    kept = {path.name for path in stamps("out", "**/*") if path.parent.name != "500.runs"}
    assert kept == {"experiment.json", "0.npz", "250.npz"}


def test_a_mended_agent_starts_afresh_and_the_others_keep_their_runs(command, finished):
    Path("mine.py").write_text(Path("mine.py").read_text().replace("< 0.5", "< 0.0"))
    status, _, errors = command(*RACE, *INTO_OUT)
    assert (status, "delete its folders in out/batches" in errors) == (2, True)
    shutil.rmtree(*finished.glob("batches/mine.py*"))
    kept = stamps("out")
    assert command(*RACE, *INTO_OUT)[0] == 0
    assert kept.items() < stamps("out").items()
    runs = bandit_gym.load("out").runs
    assert runs[runs["agent"] == UNLUCKY]["cumulative_regret"].nunique() == 1
