"""Names in any script are drawn with the system's fonts. Matplotlib warns of each box."""

import io
import shutil
import subprocess

import gymnasium as gym
import pandas as pd
import pytest
from matplotlib import pyplot
from support import race

import bandit_gym

pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(params=["红", "🚀"])
def name(request):
    wanted = f":charset={ord(request.param):x}:outline=true:color=false"
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", wanted]):
        pytest.skip("the system has no font for it")
    yield f"new {request.param}"
    pyplot.close("all")


def table(name):
    return pd.DataFrame({"variant": ["old", name], "visitors": 400, "conversions": [40, 120]})


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_advice(name, format, caplog):
    bandit_gym.advise(table(name)).plot().savefig(io.BytesIO(), format=format)
    assert "findfont" not in caplog.text


@pytest.mark.parametrize("has_axes", [False, True])
def test_a_race(name, has_axes):
    results = race("Bandit-TwoArm-v0", {name: "ucb"}, horizon=9, runs=2, compile=False)
    results.plot(pyplot.subplots()[1] if has_axes else None).savefig(io.BytesIO())


def test_a_rendered_env(name):
    env = gym.make("Bandit-Data-v0", data=table(name), render_mode="rgb_array")
    env.reset(seed=0)
    env.render()
