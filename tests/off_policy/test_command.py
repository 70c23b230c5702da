"""`bandit-gym evaluate`: words, JSON and files."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, python

EXAMPLE = ROOT / "examples/decision_log.csv"


def test_json_and_files_keep_names_as_text(command):
    names = {"banner": "=1+1", "coupon": r"$\oops$", "video": "\x1b[2J日本語"}
    pd.read_csv(EXAMPLE)[:400].replace(names).to_csv("log.csv", sep=";", decimal=",")
    words = "evaluate", "log.csv", "--policies", *names.values(), "ucb", "--json", "--out", "out"
    status, printed, errors = command(*words)
    assert (status, printed) == (0, Path("out/evaluation.json").read_text())
    assert errors.startswith("Replay will keep about 100 rounds")
    found = json.loads(printed)
    assert [row["policy"] for row in found["summary"][::4]] == [*names.values(), "ucb"]
    assert (found["format"], found["summary"][3]["se"]) == (1, None)
    assert (found["doubts"], found["better"]) == ([], "higher")
    assert pd.read_csv("out/summary.csv")["policy"][0] == "'=1+1"
    assert Path("out/evaluation.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in command(*words)[2]
    assert "\x1b" not in command(*words[:-3])[1]


def test_a_doubt_leaves_no_verdict_in_the_json(command):
    words = "evaluate", EXAMPLE, "propensity=uniform", "--policies", "banner", "video", "--json"
    status, printed, errors = command(*words)
    found = json.loads(printed)
    assert status == 0
    assert found["doubts"][0] in errors
    assert {(row["verdict"], row["low"]) for row in found["differences"]} == {("cannot tell", None)}


def test_policies_from_files_and_literals(command):
    Path("mine.py").write_text("from bandit_gym.agents import UCB\ndef choose(row): return 'video'")
    policies = "mine.py:choose", "{'video': 1}", "[0, 0, 1]", "mine.py:UCB", "ucb"
    settings = "model=sklearn.linear_model:Ridge", "context=device"
    found = json.loads(
        command("evaluate", EXAMPLE, *settings, "--policies", *policies, "--json")[1]
    )
    values = [row["value"] for row in found["summary"]]
    assert (values[:4] * 3, values[-1], found["model"]) == (values[:12], values[-2], "Ridge")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "required: --policies"),
        (["--policies", "uniform", "clip=10"], "before --policies"),
        (["--policies", "video", "video"], "twice"),
        (["--policies", "absent.csv"], "no file"),
        (["context=device,hour", "--policies", "video"], "'hour' names no column"),
    ],
)
def test_refused(command, words, message):
    status, printed, errors = command("evaluate", EXAMPLE, *words)
    assert (status, printed) == (2, "")
    assert message in errors


def test_fixed_policies_load_no_race_compiler_or_plotting():
    script = f"""
        import sys
        from bandit_gym.cli import main
        main(["evaluate", {str(EXAMPLE)!r}, "--policies", "uniform"])
        slow = "numba matplotlib scipy.stats"
        slow += " bandit_gym.agents bandit_gym.race bandit_gym.engine.runner"
        print([name for name in slow.split() if name in sys.modules])
    """
    assert python(script).splitlines()[-1] == "[]"
