"""`bandit-gym advise`: words, JSON and files."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, python

EXAMPLE, EXPORTS = ROOT / "examples/ab_test.csv", ROOT / "tests/data/exports"


def test_no_gain_is_claimed_on_equal_arms(command):
    status, printed, errors = command("advise", EXPORTS / "equal_arms.csv")
    assert (status, errors) == (0, "")
    assert "No winner yet. No single arm leads." in printed
    assert "better" not in printed.replace("Higher is better", "")
    assert "and 68 more" in printed


@pytest.mark.parametrize(
    "plan", [["90", "10"], ["90%", "10%"], ["[9,1]"], ["0.9,0.1"], ["b=1", "a=9"]]
)
def test_settings_go_before_or_after_flags(command, plan):
    words = ["--plan", *plan, "--json", "where={'experiment_id': 'signup'}", "--floor", "0.5"]
    advice = json.loads(command("advise", EXPORTS / "two_experiments.csv", "control=b", *words)[1])
    assert (advice["plan"], advice["mismatch_p"]) == ({"a": 0.9, "b": 0.1}, pytest.approx(1))
    assert (advice["control"], advice["arms"][0]["next_share"]) == ("b", 0.5)


def test_names_stay_text(command):
    names = ["1.10", "=1+1", r"$\oops$ [bold]", "\x1b[2Jx\ny", "日本語"]
    pd.DataFrame({"arm": names, "n": 900, "wins": [20, 30, 40, 50, 300]}).to_csv("t.csv")
    status, printed, errors = command("advise", "t.csv", "control=1.10", "--out", "out")
    assert (status, errors) == (0, "")
    assert "'日本語' wins" in printed
    assert r"$\oops$ [bold]" in printed
    assert "\x1b" not in printed
    assert pd.read_csv("out/arms.csv")["name"][1] == "'=1+1"
    assert [arm["name"] for arm in json.loads(Path("out/advice.json").read_text())["arms"]] == names
    assert Path("out/advice.png").read_bytes().startswith(b"\x89PNG")


def test_no_file_is_overwritten(command):
    Path("differences.csv").write_text("mine")
    status, _, errors = command("advise", EXAMPLE, "--out", ".")
    assert (status, "exists" in errors) == (2, True)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--plan", "1", "1", "reward=x"], "Put other NAME=VALUE words before it"),
        (["--plan", "a=1", "a=2"], "one share for each arm"),
        (["floor=0.1", "--floor", "0.2"], "given twice"),
        (["data=x.csv"], "given twice"),
        (["second.csv"], "takes NAME=VALUE"),
        (["--out", EXAMPLE], "is a file"),
        (["--jsn"], "did you mean '--json'"),
    ],
)
def test_refused(command, words, message):
    status, printed, errors = command("advise", EXAMPLE, *words)
    assert (status, printed) == (2, "")
    assert message in errors


def test_it_loads_no_race_compiler_or_plotting():
    script = f"""
        import sys
        from bandit_gym.cli import main
        main(["advise", {str(EXAMPLE)!r}])
        slow = "numba matplotlib bandit_gym.race bandit_gym.engine.runner scipy.stats"
        print([name for name in slow.split() if name in sys.modules])
    """
    assert python(script).splitlines()[-1] == "[]"
