"""The examples in the README, the docs and the notebook run, and print what the pages show.

A `text` block straight after an example is its output. A line of `…` stands for lines left out.

Each new pair of agent and task class takes seconds to compile, so examples should keep to `ucb`,
`thompson` and `etc` on `Bandit-TwoArm-v0` where they can.
"""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import gymnasium as gym
import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT, needs_rl

import bandit_gym
from bandit_gym.catalog import declarations
from bandit_gym.cli import parse

README, DOCS = ROOT / "README.md", sorted((ROOT / "docs").rglob("*.md"))

SMALL = {
    "train": "--runs 2 --rl-runs 1 --horizon 12 --jobs 1 --no-compile",
    "meta-train": "--horizon 12 --steps 1000",
    "check": "--no-compile",
}
FEW_PULLS, MANY_PULLS = 20_000, 10**8
USES_RL = re.compile(r"stable_baselines3|sb3_contrib|meta-train|\b(ppo|a2c|dqn)\b")


def examples(page, language):
    """Each block of code, with the output that is shown for it, or with ""."""
    inside = r"((?:(?!```).*\n)*)"
    pattern = rf"^```{language}\n{inside}```\n(?:\n```text\n{inside}```)?"
    return re.findall(pattern, page.read_text(), re.MULTILINE)


def for_each_page_with(language, wanted=bool):
    """The docs' pages that have such an example."""
    cases = []
    for page in DOCS:
        if code := "".join(code for code, _ in examples(page, language) if wanted(code)):
            marks = [needs_rl] if USES_RL.search(code) else []
            cases.append(pytest.param(page, id=page.name, marks=marks))
    return pytest.mark.parametrize("page", cases)


def shows(shown, printed):
    """Whether the lines were printed, together and in that order. Times and spacing may differ."""

    def tidy(text):
        lines = "".join(f"\n{' '.join(line.split())}" for line in text.splitlines() if line.strip())
        ends_in_times = re.search(r"(?m) seconds *$", shown)
        return re.sub(r"(?m) [\d.]+$", "", lines) if ends_in_times else lines

    pattern = "(?:\n.*)*".join(map(re.escape, tidy(shown).split("\n…")))
    return re.search(f"{pattern}$", tidy(printed), re.MULTILINE) is not None


@pytest.mark.parametrize(
    ("shown", "expected"),
    [("a 1\nb 2\n", True), ("a 1\n…\nc 3\n", True), ("a 1\nc 3\n", False), ("a\n", False)],
)
def test_shown_output_must_be_whole_lines_with_every_gap_marked(shown, expected):
    assert shows(shown, "a   1\n\nb   2\nc   3\n") == expected


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copy(ROOT / "train.py", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    agent = (ROOT / "examples/my_agent.py").read_text()
    (tmp_path / "my_agent.py").write_text(f"{agent}\nMine = Optimist")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "100")
    yield
    plt.close("all")


@pytest.fixture
def quick_races(monkeypatch):
    """No workers, and no compiling for a race that is over sooner. Neither changes a result.

    A race at the size of a published study is cut short, so its page can show no output.
    """
    compare = bandit_gym.compare

    def quickly(*arguments, **settings):
        runs = settings.get("runs")
        runs = max(runs.values()) if isinstance(runs, dict) else runs
        if settings.get("horizon", 0) * (runs or 1) >= MANY_PULLS:
            runs = 3
            settings |= {"horizon": 300, "runs": runs}
        horizon = settings.get("horizon") or settings.get("env_kwargs", {}).get("horizon", math.inf)
        is_long = horizon * (runs or 1000) > FEW_PULLS
        return compare(*arguments, **{"compile": is_long, **settings})

    monkeypatch.setattr(bandit_gym, "compare", quickly)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)


def run_python(page, capsys):
    scope = {"__name__": "example"}
    with patch.dict(declarations()), patch.dict(gym.registry):
        for code, shown in examples(page, "python"):
            exec(code, scope)
            printed = capsys.readouterr().out
            assert shows(shown, printed), printed
    assert scope.keys() > {"__name__", "__builtins__"}


@needs_rl
def test_the_readmes_python_runs_as_written(clone, capsys):
    run_python(README, capsys)
    assert Path("regret.pdf").read_bytes().startswith(b"%PDF")


def test_the_readmes_commands_run_as_written(clone):
    for script, shown in examples(README, "sh"):
        if script.startswith("make"):
            for target in re.findall(r"^make (\w+)", script, re.MULTILINE):
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        else:
            done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            assert shows(shown, done.stdout), done.stdout


@for_each_page_with("python")
def test_python_examples_run(page, clone, quick_races, capsys):
    run_python(page, capsys)


def real_tables(script):
    return re.findall(r"(?<!\S)\w+\.csv\b", script)


def run_commands(script, shown, command):
    """Those with no output shown run at a small size.

    Those that have no small size, and tests of their own, are only parsed.
    """
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        line = line.replace("python train.py", "bandit-gym train")
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            assert (ROOT / words[0]).is_file()
        elif program == "make":
            assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
        elif words[0] in ("study", "score"):
            assert parse(words).command == words[0]
            return
        else:
            size = "" if shown else SMALL.get(words[0], "")
            status, output, errors = command(*words, *size.split())
            assert status == 0, errors
            printed += output
    assert not printed or shows(shown, printed), printed


@for_each_page_with("sh", lambda script: not real_tables(script))
def test_commands_run(page, clone, quick_races, command, monkeypatch):
    monkeypatch.setattr("bandit_gym.meta_training.curve.MOST_RUNS", 2)
    monkeypatch.setattr("bandit_gym.meta_training.curve.compare", bandit_gym.compare)
    for script, shown in examples(page, "sh"):
        if not real_tables(script):
            run_commands(script, shown, command)


@for_each_page_with("sh", real_tables)
def test_commands_on_real_tables_run(page, clone, quick_races, command, real_data):
    for script, shown in examples(page, "sh"):
        for table in real_tables(script):
            shutil.copy(real_data / table, table)
        if real_tables(script):
            run_commands(script, shown, command)


def test_the_tour_runs_in_a_kernel_and_shows_tables_and_plots(clone, tmp_path, monkeypatch):
    tour = nbformat.read("examples/tour.ipynb", as_version=4)
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    # The kernel is this Python's own, with its own choice of backend and none of the user's files.
    monkeypatch.delenv("MPLBACKEND")
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    NotebookClient(tour, timeout=300, startup_timeout=300).execute(cwd="examples")

    def kind(output):
        assert "data" in output, output
        page = output.data.get("text/html", "")
        if "<table" in page and "<img" in page:
            return "table and plot"
        return "plot" if "image/png" in output.data else "text"

    kinds = [" + ".join(map(kind, cell.outputs)) for cell in cells]
    assert kinds == ["text", "table and plot", "plot", *4 * ["table and plot"]]


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
