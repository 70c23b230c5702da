"""`compare`, the flags, the manifest and the replay command follow from `Settings`."""

import os
import pydoc
import shlex
import shutil

import pytest
from support import ROOT, python

import bandit_gym
from bandit_gym.report.command import command_for
from bandit_gym.settings import SETTINGS, STORED

TOY = '    toy: int = field(default=3, metadata=about("A toy.", "N", check=whole, since=4))\n\n'


def test_help_shows_each_setting_with_its_type_default_and_description():
    shown = " ".join(pydoc.plain(pydoc.render_doc(bandit_gym.compare)).split())
    assert "seed: int = 0, jobs: int | None = None," in shown
    for name, setting in SETTINGS.items():
        assert f"{name}: {setting.metadata['doc']}" in shown


def test_an_editor_that_only_reads_the_source_offers_the_settings():
    jedi = pytest.importorskip("jedi")
    typed = jedi.Script("import bandit_gym\nbandit_gym.compare(", project=jedi.Project(ROOT))
    (signature,) = typed.get_signatures()
    assert [each.name for each in signature.params] == list(SETTINGS)


def test_the_replay_command_gives_every_stored_setting_again(command):
    given = {
        "env_kwargs": {"gap": 0.3},
        "horizon": 9,
        "runs": 2,
        "rl_runs": 1,
        "seed": 5,
        "sweep": {"etc.m": [1]},
        "record": True,
        "compile": False,
        "update_every": 2,
        "delay": 1.5,
        "random_delay": True,
        "checkpoints": "log",
    }
    first = bandit_gym.compare("Bandit-TwoArm-v0", ["etc"], jobs=1, **given).experiment
    assert command(*shlex.split(command_for(first))[1:], "--out", "again")[0] == 0
    again = bandit_gym.load("again").experiment
    assert {name: again[name] for name in STORED} == {name: first[name] for name in STORED}
    assert command_for(first | {"problem": "Problem()"}).startswith("bandit_gym.compare(")


def test_a_new_setting_needs_only_its_field(tmp_path):
    shutil.copytree(ROOT / "bandit_gym", tmp_path / "bandit_gym")
    file, place = tmp_path / "bandit_gym/settings.py", "    def checked("
    file.write_text(file.read_text().replace(place, TOY + place))
    script = f"""
        import sys
        import bandit_gym
        from bandit_gym.cli import main
        from bandit_gym.report.command import command_for

        sys.stderr = sys.stdout
        for toy in "5", "6", "0":
            main("train --agents ucb --runs 2 --no-compile --out a --toy".split() + [toy])
        print(command_for(bandit_gym.load("a").experiment))
        print(bandit_gym.compare.__doc__)
        for number in 1, 2, 3:
            old = bandit_gym.load(f"{ROOT}/tests/faults/format_{{number}}")
            print(old.experiment["toy"], end="")
    """
    printed = python(script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    for text in ("its toy is 5, not 6", "toy must be a whole number", "--toy 5\n", "toy: A toy."):
        assert text in printed
    assert printed.endswith("333")
