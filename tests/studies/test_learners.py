"""The learners study: what counts as settled, and an install without the library."""

import sys

import numpy as np

from bandit_gym.cli import study
from bandit_gym.studies.learners import settled_wrongly


def test_a_run_has_settled_if_one_wrong_arm_fills_its_last_quarter():
    endings = [[0] * 10, [1] * 9 + [2], [1] * 8 + [2] * 2, [0, 1] * 5, [2] * 10]
    actions = np.array([[2] * 30 + ending for ending in endings])
    assert list(settled_wrongly(actions, n_arms=3)) == [1, 1, 0, 0, 0]


def test_without_the_library_it_says_what_to_install_and_the_others_go_on(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    status, _, errors = command("study", "learners", "--out", "out")
    assert status == 2
    assert 'pip install "stable-baselines3' in errors
    monkeypatch.setattr(study, "STUDIES", ["learners", "kiefer-wolfowitz"])
    status, printed, _ = command("study", "all", "--out", "out")
    assert status == 0
    assert "skipped: this study needs stable-baselines3: run pip install" in printed
    assert "6 of 6 claims hold" in printed
