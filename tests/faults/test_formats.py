"""Every release opens `format_1`, refuses later formats, and runs no pickle.

The folder is never to be made again. Its pictures and page are left out. It came from
compare("Bandit-TwoArm-v0", ["ucb", "etc"], sweep={"etc.m": [1, 2]}, horizon=6, runs=3, record=True)
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from faults.harness import INTO_OUT, RACE, Trap, ending, outcome, stamps

import bandit_gym
from bandit_gym import InputError
from bandit_gym.race.results.tables import TABLE_NAMES
from bandit_gym.race.store.folder import Folder

REGRETS = {
    "ucb": [1.5, 0.5, 0.5],
    "etc [m=1]": [0.5, 0.5, 0.5],
    "etc [m=2]": [2.0, 1.0, 1.0],
}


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
