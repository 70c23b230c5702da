"""The examples in the README and the docs run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import gymnasium as gym
import pytest
from support import ROOT

from bandit_gym.registry import declarations

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copy(ROOT / "train.py", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, clone):
    scope = {"__name__": "example"}
    with patch.dict(declarations()), patch.dict(gym.registry):
        for block in blocks(page, "python"):
            exec(block, scope)
    assert scope.keys() > {"__name__", "__builtins__"}


def test_the_readmes_commands_run(clone):
    script = "".join(block for block in blocks(PAGES[0], "sh") if not block.startswith("make"))
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "shorter form" in done.stdout
    assert Path("runs/mine/regret.png").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
