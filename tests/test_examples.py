import os
import re
import runpy
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs_rl, python


@pytest.fixture
def example(monkeypatch, capsys, tmp_path):
    """Runs a file of examples/, and returns what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_online_erm(example):
    counts = re.findall(r"(\d+) mistakes, (\d+) oracle", example("online_erm.py"))
    assert [int(calls) for _, calls in counts] == [500, 8, 500, 8]
    # Noise alone causes 50 mistakes, and the best constant guess 170.
    assert all(int(mistakes) < 100 for mistakes, _ in counts)


def test_blend_forecasts(example, real_data):
    files = real_data / "opera_experts.csv", real_data / "opera_targets.csv"
    *experts, blend, drawn = re.findall(r" (\d+\.\d)$", example("blend_forecasts.py", *files), re.M)
    assert experts == ["1479.8", "1697.6", "2334.4"]
    assert float(blend) < float(drawn) < 2334.4


def test_my_task(example):
    printed = example("my_task.py")
    # ETC commits before the swap, and never looks back.
    assert "ucb is ahead of every other agent" in printed


@needs_rl
def test_plain_stable_baselines(example):
    assert example("plain_sb3.py") == "A2C prefers arm 1\n"


def test_a_package_adds_an_agent_by_entry_point(tmp_path):
    site, source = tmp_path / "site", shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin")
    install = [
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    script = """
        import bandit_gym
        print(bandit_gym.compare("Bandit-Bernoulli-v0", ["win-stay"], horizon=9, runs=2, jobs=1))
    """
    assert "win-stay" in python(script, env=os.environ | {"PYTHONPATH": str(site)})
