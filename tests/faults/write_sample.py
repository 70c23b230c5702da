"""Run this file to write the sample of the current format, until that format is released."""

import contextlib
import shutil
import tempfile
import warnings
from pathlib import Path

import bandit_gym
from bandit_gym.race.store.manifest import FORMAT

TABLE = "arm,trials,sales,clicks,churned\na,500,50,100,40\nb,500,150,101,90\n"


def play(agents=("ucb", "etc")):
    """Race in the folder `old`, on a real gap, on equal arms, and with a doubt."""
    sweep = {"env.successes": ["sales", "clicks", "churned"], "etc.m": [1, 2]}
    settings = {"sweep": sweep, "horizon": 6, "runs": 3, "jobs": 1, "compile": False, "out": "old"}
    with warnings.catch_warnings(record=True, action="always", category=bandit_gym.DataWarning):
        table = {"data": "old/table.csv"}
        return bandit_gym.compare("Bandit-Data-v0", agents, env_kwargs=table, **settings)


if __name__ == "__main__":
    sample = Path(__file__).resolve().with_name(f"format_{FORMAT}")
    with tempfile.TemporaryDirectory() as place, contextlib.chdir(place):
        Path("old").mkdir()
        Path("old/table.csv").write_text(TABLE)
        play()
        shutil.rmtree(sample, ignore_errors=True)
        left_out = shutil.ignore_patterns("*.png", "*.html", ".lock", "tensorboard")
        shutil.copytree("old", sample, ignore=left_out)
