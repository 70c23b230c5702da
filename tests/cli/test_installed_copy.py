"""What a user without a clone needs. `.ci/check-install` tries the same on real installs."""

import re
import shlex
import tomllib

import pytest
from support import ROOT

from bandit_gym.cli import examples
from bandit_gym.errors import INSTALL


def test_examples_writes_the_files_that_the_readme_names(command, tmp_path):
    assert command("examples", "examples")[0] == 0
    named = re.findall(r"examples/[\w/]+\.\w+", (ROOT / "README.md").read_text())
    for name in ("examples/plugin/win_stay.py", *named):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_examples_overwrites_nothing(command, tmp_path):
    (tmp_path / "my_agent.py").write_text("mine")
    (tmp_path / "my_task.py").symlink_to("absent.py")
    status, printed, _ = command("examples", ".")
    assert (status, printed.count("Kept your")) == (0, 2)
    assert (tmp_path / "my_agent.py").read_text() == "mine"
    assert (tmp_path / "my_task.py").is_symlink()
    assert (tmp_path / "ab_test.csv").exists()


@pytest.mark.parametrize("folder", ["plugin", "plugin/below", "."])
def test_a_file_in_the_way_is_named_and_nothing_is_written(command, tmp_path, folder):
    (tmp_path / "plugin").write_text("mine")
    status, _, errors = command("examples", folder)
    assert (status, "plugin is a file" in errors) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["plugin"]


def test_caches_are_no_examples(tmp_path):
    for name in ("a.py", "__pycache__/a.pyc", ".ipynb_checkpoints/a.ipynb"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(map(str, examples.files_in(tmp_path))) == ["a.py"]


@pytest.mark.parametrize("extra", INSTALL)
def test_advice_to_install_names_the_libraries_of_the_extra(extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert shlex.split(INSTALL[extra])[2:] == project["optional-dependencies"][extra]


def test_no_text_of_the_package_needs_a_clone():
    needs = re.compile(r"(in|from) (the|your) clone|train\.py|pip install \W*(\.|bandit)")
    files = [*ROOT.glob("bandit_gym/**/*.py"), *ROOT.glob("examples/*.py")]
    assert [path.name for path in files if needs.search(path.read_text())] == []
