import argparse

import pytest
from support import write

from bandit_gym import InputError
from bandit_gym.checkup import check
from bandit_gym.cli import check as command


def status_of(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def test_a_sound_agent_gives_status_0(capsys):
    assert status_of("hedge", "--no-compile") == 0
    assert capsys.readouterr().out.endswith("hedge passes.\n")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Mine:\n    def Act(self, observation): ...", "Rename Act to: def act(self, obs"),
        ("class Mine:\n    def act(self, observation)", "SyntaxError"),
    ],
)
def test_a_file_that_a_race_would_refuse_is_a_fault(source, words, tmp_path, capsys):
    assert status_of(f"{write(tmp_path / 'mine.py', source)}:Mine") == 1
    assert words in capsys.readouterr().out


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        ("tompson", "did you mean 'thompson'"),
        ("absent.py:Mine", "there is no file"),
        ("bandit_gym.agents:UBC", "has no class"),
        ("bandit_gym.agents:ETC(n=3)", "no argument 'n'"),
        (dict, "not the class"),
        (["ucb", "moss"], "takes one agent"),
        (None, "takes one agent"),
    ],
)
def test_bad_input_is_refused(agent, words):
    with pytest.raises(InputError, match=words):
        check(agent)
