import pytest
from support import AB_TABLE, NEEDED_BY_ENV, make, race

import bandit_gym
from bandit_gym.errors import DataWarning


@pytest.mark.parametrize("env_id", NEEDED_BY_ENV)
def test_the_library_prints_nothing_and_keeps_how_a_table_was_read(env_id, capsys):
    reading = make(env_id).unwrapped.reading
    settings = {"env_kwargs": NEEDED_BY_ENV[env_id], "horizon": 5, "runs": 1, "compile": False}
    assert race(env_id, ["random"], **settings).reading == reading
    assert reading.startswith("Read ")
    assert capsys.readouterr() == ("", "")


def test_a_doubt_is_still_a_warning():
    with pytest.warns(DataWarning, match="cannot tell its best arm"):
        make("Bandit-Data-v0", data=AB_TABLE.assign(conversions=[40, 41, 20]), means="observed")


def test_train_prints_it_once_for_a_whole_sweep(command, tmp_path):
    AB_TABLE.to_csv(tmp_path / "ab.csv", index=False)
    words = "--data ab.csv --agents random --sweep horizon=[4,5] --runs 2 --no-compile --out out"
    printed = command("train", *words.split())[1]
    assert printed.count("Read 3 rows of ab.csv") == 1
    assert printed.startswith(bandit_gym.load("out").reading)
