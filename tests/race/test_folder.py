import tracemalloc

import numpy as np
import pandas as pd
import pytest
from support import AB_TABLE, race

import bandit_gym
from bandit_gym import InputError
from bandit_gym.csv_files import write_csv
from bandit_gym.race.execute.array_files import write_arrays
from bandit_gym.race.results.tables import TABLE_NAMES

AWKWARD = ["</script>", "[/bold]", "$5 off_$", "=1+1", "../x", "NA", "007", "'x", "a\nb", "-2"]


def contents(folder, pattern="**/*"):
    files = (path for path in folder.glob(pattern) if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def play(out, agents=("ucb",), **settings):
    settings = {"env_kwargs": {"data": AB_TABLE}, "horizon": 50, "runs": 300} | settings
    return race("Bandit-Data-v0", agents, out=out, **settings)


def test_awkward_names_stay_text_and_come_back_unchanged(tmp_path):
    table = pd.DataFrame({"arm": AWKWARD, "trials": 100, "successes": [90] + [10] * 9})
    agents = dict.fromkeys([*AWKWARD, "a\rb"], "ucb")
    results = play(None, agents, env_kwargs={"data": table}, runs=1, record=True)
    results.save(tmp_path / "out")
    loaded = bandit_gym.load(tmp_path / "out")
    for name in TABLE_NAMES:
        pd.testing.assert_frame_equal(
            getattr(loaded, name), getattr(results, name), check_exact=True
        )
    np.testing.assert_equal((loaded.actions, loaded.rewards), (results.actions, results.rewards))
    assert loaded.experiment == results.experiment
    assert list(loaded.arms["name"][:10]) == AWKWARD
    assert "\n'=1+1," in (tmp_path / "out" / "summary.csv").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list((tmp_path / "out" / "tensorboard").iterdir())) == len(agents)


def test_more_runs_and_agents_extend_a_folder_without_replaying(tmp_path):
    play(tmp_path / "grown")
    (first,) = (tmp_path / "grown").glob("batches/*/0.npz")
    written = first.stat().st_mtime_ns
    for name in ("grown", "whole"):
        play(tmp_path / name, ["etc", "ucb"], runs=600)
    assert first.stat().st_mtime_ns == written
    for name in ("runs.csv", "curves.csv", "arms.csv"):
        assert contents(tmp_path / "grown", name) == contents(tmp_path / "whole", name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "its seed is 0, not 1"),
        ({"horizon": 60}, "its horizon is 50"),
        ({"runs": 10}, "300 runs of 'ucb'"),
        ({"agents": ["etc"]}, "also has the agent 'ucb'"),
        ({"agents": {"ucb": "ucb(delta=0.1)"}}, "arguments of 'ucb' have changed"),
        ({"env_kwargs": {"data": AB_TABLE.assign(visitors=401)}}, "table had other contents"),
    ],
)
def test_any_other_change_is_refused_and_the_folder_left_alone(tmp_path, change, message):
    play(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        play(tmp_path, **change)
    assert contents(tmp_path) == before


def test_a_strangers_files_are_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already has a summary\.csv"):
        play(tmp_path)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_a_saved_folder_is_protected_though_it_has_no_batches(tmp_path):
    play(None).save(tmp_path)
    with pytest.raises(InputError, match="its seed is 0, not 1"):
        play(tmp_path, seed=1)
    with pytest.raises(InputError, match="a saved copy"):
        play(tmp_path, runs=5000)


@pytest.mark.parametrize(
    ("write", "content"),
    [
        (write_csv, lambda: pd.DataFrame({"agent": "long name " * 30, "run": range(200_000)})),
        (write_arrays, lambda: {"rewards": np.zeros(10**7)}),
    ],
    ids=["csv", "arrays"],
)
def test_a_large_file_is_never_whole_in_memory(tmp_path, write, content):
    given, path = content(), tmp_path / "large"
    tracemalloc.start()
    write(given, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
    assert write is not write_csv or pd.read_csv(path)["run"].tolist() == list(range(200_000))
    path.unlink()
