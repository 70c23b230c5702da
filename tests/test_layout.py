"""The layers that `pyproject.toml` states hold, and an agent is one file."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT, python


def test_each_package_imports_only_from_those_below_it():
    words = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_architecture_pages_agent_needs_only_its_own_file(tmp_path):
    shutil.copytree(ROOT / "bandit_gym", tmp_path / "bandit_gym")
    page = (ROOT / "docs/explanation/architecture.md").read_text()
    source = page.split("```python\n")[1].split("```")[0].replace("style=", "default=1, style=")
    (tmp_path / "bandit_gym/agents/stochastic/toy.py").write_text(source)
    script = """
        from bandit_gym.cli import main
        from bandit_gym.race.plan.race import plan_race
        main(["list", "toy"])
        for env in ("Bandit-Bernoulli-v0", "Bandit-TwoArm-v0"):
            print("toy" in [each.label for each in plan_race(env, horizon=20_000).entries])
    """
    printed = python(script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert printed.split()[-6:] == ["It", "needs:", "bounded", "rewards", "True", "False"]


def test_one_file_uses_the_private_parts_of_numba():
    """Its public parts are the top of the package and `numba.extending`."""
    private = re.compile(r"\bllvmlite\b[. ]|\bnumba\.(?!extending|[A-Z]|__|types|typeof|njit|int)")
    users = [
        path.name for path in ROOT.glob("bandit_gym/jit/*.py") if private.search(path.read_text())
    ]
    assert users == ["extension.py"]
