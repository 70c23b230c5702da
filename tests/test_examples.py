import re
import runpy
import sys

import pytest
from support import ROOT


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
