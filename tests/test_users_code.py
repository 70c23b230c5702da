"""A user's code that exits, or returns a wrong shape, gets an error that says so."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import race, write

from bandit_gym import AgentError, InputError, Problem, collect, compiled, evaluate
from bandit_gym.cli import main

LOG = pd.DataFrame(
    {"action": ["a", "b"] * 200, "reward": [0, 1, 1, 0] * 100, "propensity": 0.5, "x": range(400)}
)
QUITTERS = """
    import sys
    def policy(row): sys.exit()
    class Acts:
        def reset(self, problem, rng): pass
        def act(self, observation): sys.exit()
        def update(self, *seen): pass
    class Starts(Acts):
        def __init__(self): sys.exit()
    class Task:
        def __init__(self): sys.exit()
"""


class Quitter:
    def __call__(self, *arguments):
        sys.exit()

    fit = predict = learn = check = __call__


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate(LOG, lambda row: sys.exit()),
        lambda: evaluate(LOG, "quit.py:Acts"),
        lambda: evaluate(LOG, "quit.py:Starts"),
        lambda: evaluate(LOG, "uniform", context="x", model=Quitter()),
        lambda: race("quit.py:Task", "ucb"),
        lambda: race(Quitter(), "ucb", problem=Problem(n_arms=2, horizon=5)),
        lambda: race("Bandit-TwoArm-v0", Quitter()),
        lambda: race("Bandit-TwoArm-v0", "exits:Agent"),
        lambda: collect("quit.py:Task", "ucb"),
    ],
)
def test_an_exit_is_an_error(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write(Path("quit.py"), QUITTERS)
    write(Path("exits.py"), "raise SystemExit")
    with pytest.raises(AgentError, match="SystemExit"):
        call()


def test_an_exit_fails_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(Path("quit.py"), QUITTERS)
    LOG.to_csv("log.csv", index=False)
    assert main(["evaluate", "log.csv", "--policies", "quit.py:policy"]) == 1
    assert "SystemExit" in capsys.readouterr().err


@compiled
class Shrinking:
    """Its observations lose a feature from round `at` on."""

    problem = Problem(n_arms=2, horizon=900, context="row", n_features=3)

    def __init__(self, at):
        self.at = at

    def reset(self, rng):
        self.means, self.round = np.zeros(2), 0

    def observe(self):
        return np.ones(3 if self.round < self.at else 2)

    def pull(self, arm):
        self.round += 1
        return 0.0


@pytest.mark.parametrize(("at", "error"), [(0, InputError), (800, AgentError)])
def test_an_observation_of_the_wrong_shape_is_named(at, error):
    with pytest.raises(error, match=r"observe\(\) must .* shape \(3,\), .* got the shape \(2,\)"):
        race(Shrinking(at), "random", runs=1)
