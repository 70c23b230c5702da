"""`bandit-gym meta-train`, as a user runs it."""

import shlex
import sys
from pathlib import Path

import pytest
from support import race, row_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bandit_gym.agents.meta.agent import Meta
from bandit_gym.cli import parse
from bandit_gym.race.plan.agent_text import parse_agent

pytest.importorskip("stable_baselines3")


def logged(folder):
    points = EventAccumulator(str(folder)).Reload().Scalars("meta-train/cumulative_regret")
    return {point.step: point.value for point in points}


@pytest.mark.long
@pytest.mark.parametrize(
    ("env", "source", "classics"),
    [
        ("Bandit-BernoulliPrior-v0", "counts", ["bayes-optimal", "gittins", "thompson", "ucb"]),
        ("Bandit-GaussianPrior-v0", "posteriors", ["thompson", "ucb"]),
    ],
)
def test_it_learns_to_beat_thompson(command, monkeypatch, env, source, classics):
    monkeypatch.setattr("bandit_gym.cli.meta_train.TESTS", 1)
    monkeypatch.setattr("bandit_gym.meta_training.curve.MOST_RUNS", 200)
    out = Path("it's mine")
    task = ["--env", env, "--env-kwargs", "n_arms=3", "--horizon", 10, "--learn-from", source]
    status, output, errors = command("meta-train", *task, "--steps", 50_000, "--out", out)
    assert (status, errors) == (0, "")

    results = race(env, [Meta(out), "thompson"], env_kwargs={"n_arms": 3}, horizon=10, seed=1)
    ours, theirs = row_of(results, "Meta"), row_of(results, "thompson")
    error = ours["cumulative_regret_se"] + theirs["cumulative_regret_se"]
    assert ours["cumulative_regret"] + 2 * error < theirs["cumulative_regret"]

    logs = {folder.name: logged(folder) for folder in (out / "tensorboard").iterdir()}
    assert sorted(logs) == sorted([*classics, "meta"])
    assert all(list(points) == [0, 51_200] for points in logs.values())
    assert logs["meta"][51_200] < logs["meta"][0]
    assert (out / "learning.png").read_bytes().startswith(b"\x89PNG")

    closing = parse(shlex.split(output.splitlines()[-1].removeprefix("Race it:"))[1:])
    assert (closing.env, closing.env_kwargs) == (env, ["n_arms=3", "horizon=10"])
    assert closing.agents[1:] == classics
    assert parse_agent(closing.agents[0].replace("meta", "bandit_gym.agents:Meta")).build().policy


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--env", "Bandit-TwoArm-v0"], "use Bandit-BernoulliPrior-v0 or Bandit-GaussianPrior-v0"),
        (["--env-kwargs", "arms=3"], "did you mean 'n_arms'"),
        (["--env-kwargs", "horizon=3", "--horizon", 4], "given twice"),
        (["--horizon", "1e6"], "arms × pulls"),
        (["--steps", 0], "steps must be"),
        (["--learn-from", "count"], "--learn-from must be"),
        (["--seed", -1], "seed must be"),
        (["--out", "saved"], "already holds a policy"),
        (["--out", "saved/weights.npz/inside"], "is a file"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, saved, words, message):
    before = sorted(Path().rglob("*"))
    status, output, errors = command("meta-train", *words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert sorted(Path().rglob("*")) == before


def test_without_the_extra_it_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    status, _, errors = command("meta-train")
    assert status == 2
    assert 'pip install "stable-baselines3' in errors
    assert list(Path().iterdir()) == []
