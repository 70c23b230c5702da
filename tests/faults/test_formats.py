"""Every release opens the `format_*` folders, refuses later formats, and runs no pickle.

The folders are never to be made again. Their pictures and pages are left out. They came from
compare("Bandit-TwoArm-v0", ["ucb", "etc"], sweep={"etc.m": [1, 2]}, horizon=6, runs=3, record=True)
compare("old/switches.py:Switches", ["etc(m=2)", "etc(m=1)"], runs=3)
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from faults.harness import INTO_OUT, RACE, Trap, ending, outcome, stamps
from support import race

import bandit_gym
from bandit_gym import InputError
from bandit_gym.agents import UCB
from bandit_gym.race.execute.array_files import read_arrays, write_arrays
from bandit_gym.race.results.tables import TABLE_NAMES
from bandit_gym.race.store import manifest
from bandit_gym.race.store.folder import Folder

REGRETS = {
    "ucb": [1.5, 0.5, 0.5],
    "etc [m=1]": [0.5, 0.5, 0.5],
    "etc [m=2]": [2.0, 1.0, 1.0],
}
SWITCHES = [4, 3, 3, 2, 1, 1]


@pytest.fixture
def old():
    return shutil.copytree(Path(__file__).with_name("format_1"), Path("old"))


def plant(path, name):
    with np.load(path) as packed:
        arrays = dict(packed)
    assert name in arrays
    np.savez(path, **arrays | {name: np.array([Trap(Path("sprung"))])})


def test_load_opens_it_whole(old):
    results = bandit_gym.load(old)
    assert (results.experiment["format"], results.experiment["sweep"]) == (1, {"etc.m": [1, 2]})
    assert [len(getattr(results, name)) for name in TABLE_NAMES] == [3, 9, 18, 18, 6]
    assert list(results.summary["cumulative_regret"]) == pytest.approx([1 / 2, 5 / 6, 4 / 3])
    assert list(results.runs["cumulative_regret"]) == np.ravel([*REGRETS.values()]).tolist()
    assert results.curves["cumulative_regret_se"].iloc[-1] == pytest.approx(1 / 3)
    assert results.progress["total_reward"].iloc[-1] == pytest.approx(4.051425)
    assert list(results.arms.loc[3, ["agent", "name", "pulls", "etc.m"]]) == ["etc", "arm 1", 1, 1]
    assert list(results.standings["behind_leader"]) == pytest.approx([0, 1 / 3, 5 / 6])
    assert list(results.winners.loc[0, ["agent", "etc.m", "in_sweep"]]) == ["etc", 1, 0.5]
    assert {name: list(each.sum(axis=1) / 2) for name, each in results.actions.items()} == REGRETS
    assert results.rewards["ucb"][0].sum() == pytest.approx(7.492447)
    assert (old / "runs.csv").read_bytes().count(b"\r\n") == 10


def test_report_opens_it(launch, old):
    assert ending(launch("report", old)) == (0, "")
    assert "etc [m=2]" in (old / "report.html").read_text()


def test_its_batches_read(old):
    for label, regrets in (REGRETS | {"etc [m=1] on fresh seeds": [0.5, 2.5, 2.5]}).items():
        assert sorted(
            Folder(old).read_batch(label, range(3)).finals["cumulative_regret"]
        ) == sorted(regrets)


@pytest.mark.parametrize(
    ("name", "lines"), [("summary", 1), ("summary", 2), ("runs", 9), ("curves", 7), ("arms", 1)]
)
def test_a_table_that_lost_whole_lines_is_refused(old, name, lines):
    path = old / f"{name}.csv"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:lines]))
    with pytest.raises(InputError, match=r"summary.*run the race's command again"):
        bandit_gym.load(old)


def as_in_the_sample(folder, agents=("ucb", "etc"), **changes):
    settings = {"sweep": {"etc.m": [1, 2]}, "horizon": 6, "record": True, "compile": False}
    return race("Bandit-TwoArm-v0", agents, out=folder, **settings | {"runs": 3} | changes)


def test_it_takes_another_agent_and_keeps_its_own_batches(old):
    kept, before = stamps(old), bandit_gym.load(old)
    results = as_in_the_sample(old, ["ucb", "etc", "greedy"])
    assert kept.items() <= stamps(old).items()
    fresh = as_in_the_sample("fresh", ["ucb", "etc", "greedy"])
    assert outcome(old)["tables"] == outcome("fresh")["tables"]
    np.testing.assert_equal(results.actions, fresh.actions)
    experiment = bandit_gym.load(old).experiment
    assert experiment == results.experiment
    assert (experiment["format"], experiment["earlier_versions"]) == (
        3,
        [before.experiment["versions"]],
    )


def test_it_takes_more_runs_twice(old):
    for runs in (4, 260):
        results = as_in_the_sample(old, runs=runs)
    assert list(results.runs["cumulative_regret"][:3]) == REGRETS["ucb"]
    assert (len(results.runs), len(results.experiment["earlier_versions"])) == (780, 1)


def test_it_is_refused_if_an_agent_now_plays_otherwise(old, monkeypatch):
    monkeypatch.setattr("bandit_gym.agents.UCB.bonus", lambda self, pulls: -pulls)
    before = stamps(old, "**/*")
    with pytest.raises(InputError, match=r"made with .*bandit-gym.*'ucb' now gives other results"):
        as_in_the_sample(old, runs=4)
    assert stamps(old, "**/*") == before


def test_every_batch_of_an_object_is_replayed_after_an_upgrade(monkeypatch):
    def play(runs):
        race("Bandit-TwoArm-v0", [UCB()], horizon=4, runs=runs, compile=False, out="out")

    play(500)
    (second,) = Path("out/batches").glob("*/250.npz")
    arrays = read_arrays(second)
    arrays["finals"]["total_reward"][-1] += 1
    write_arrays(arrays, second)
    upgraded = manifest.versions() | {"bandit-gym": "99", "source": "other"}
    monkeypatch.setattr(manifest, "versions", lambda: upgraded)
    with pytest.raises(InputError, match=r"bandit-gym 0\..*other results in runs 250 to 499"):
        play(600)


def test_a_copy_of_it_is_saved_in_todays_format(old):
    bandit_gym.load(old).save("copy")
    copy = bandit_gym.load("copy")
    assert copy.experiment["format"] == 3
    pd.testing.assert_frame_equal(copy.curves, bandit_gym.load(old).curves)


def test_format_2_opens_and_extends():
    shutil.copytree(Path(__file__).with_name("format_2"), "old")
    results = bandit_gym.load("old")
    assert list(results.runs["switches"]) == SWITCHES
    assert list(results.summary["switches_se"]) == pytest.approx([1 / 3, 1 / 3])
    agents = ["etc(m=2)", "etc(m=1)", "random"]
    kept, extended = stamps("old"), race("old/switches.py:Switches", agents, runs=3, out="old")
    assert kept.items() <= stamps("old").items()
    assert list(extended.runs["switches"][:6]) == SWITCHES


def test_a_later_format_is_refused_by_name(command, old):
    (old / "experiment.json").write_text('{"format": 99}')
    before = stamps(old, "**/*")
    for words in (["report", old], [*RACE, "--out", old]):
        status, _, errors = command(*words)
        assert (status, "format version 99" in errors, "upgrade" in errors) == (2, True, True)
    assert stamps(old, "**/*") == before


def test_a_pickle_in_the_record_is_never_run(old):
    plant(old / "record.npz", "rewards_0")
    with pytest.raises(InputError, match=r"record\.npz is missing or damaged"):
        bandit_gym.load(old)
    assert not Path("sprung").exists()
    np.load(old / "record.npz", allow_pickle=True)["rewards_0"]
    assert Path("sprung").exists()  # so the trap does work


def test_a_pickle_in_a_batch_is_never_run(command, finished, unbroken):
    in_an_array, whole_file, *_ = finished.glob("batches/*/*.npz")
    plant(in_an_array, "finals")
    np.array([Trap(Path("sprung"))]).dump(whole_file)
    assert command(*RACE, *INTO_OUT)[0] == 0
    assert not Path("sprung").exists()
    assert outcome("out") == outcome(unbroken)
