"""What a run does to its env and its process."""

import os
import pickle
import random
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch

from bandit_gym.agents.rl import A2C, DQN, PPO
from bandit_gym.agents.rl.scaling import StandardFeatures
from bandit_gym.envs import spaces
from bandit_gym.protocol import Problem
from bandit_gym.tasks.actions import action_kind

each_learner = pytest.mark.parametrize("learner", [PPO, A2C, DQN])


class Scripted(gym.Env):
    """Keeps the actions. `pay(observation, action)` and `show(rng)` make the task."""

    def __init__(self, problem, pay, show):
        self.observation_space = spaces.observation_space(problem)
        self.action_space = action_kind(problem).space()
        self.pay, self.show, self.rng = pay, show, np.random.default_rng(0)
        self.actions, self.rewards, self.shown = [], [], show(self.rng)

    def reset(self, *, seed=None, options=None):
        return self.shown, {}

    def step(self, action):
        self.actions.append(action)
        self.rewards.append(self.pay(self.shown, action))
        self.shown = self.show(self.rng)
        return self.shown, self.rewards[-1], False, False, {}


def play(learner, pay=lambda _, arm: float(arm), show=lambda _: 0, seed=0, **known):
    problem = Problem(**{"n_arms": 4, "horizon": 101} | known)
    env = Scripted(problem, pay, show)
    learner.learn(env, problem, np.random.default_rng(seed))
    return env


def global_state():
    generators = random.getstate(), np.random.get_state(), torch.get_rng_state().tolist()  # noqa: NPY002
    return pickle.dumps(generators), torch.get_num_threads(), dict(os.environ)


@each_learner
@pytest.mark.parametrize("preset", ["bandit", "library"])
@pytest.mark.parametrize("horizon", [1, 101])
def test_a_run_is_exactly_the_horizon(learner, preset, horizon):
    assert len(play(learner(preset=preset), horizon=horizon).actions) == horizon


@each_learner
def test_the_generator_alone_decides_the_pulls(learner):
    reused = learner()
    first, other, again = (play(reused, seed=seed).actions for seed in (1, 2, 1))
    assert first == again != other


@each_learner
@pytest.mark.parametrize(("scale", "offset"), [(2**-20, 0), (2**20, 0), (1, 1e9), (1, -1000)])
def test_the_rewards_units_do_not_change_the_pulls(learner, scale, offset):
    moved = play(learner(), pay=lambda _, arm: arm * scale + offset)
    assert moved.actions == play(learner()).actions


@pytest.mark.long
@each_learner
@pytest.mark.parametrize("horizon", [1, 4])
def test_no_arm_is_favoured_when_all_pay_the_same(learner, horizon):
    runs = [play(learner(), lambda *_: 1.0, seed=seed, horizon=horizon) for seed in range(120)]
    counts = np.bincount([run.actions[-1] for run in runs], minlength=4)
    assert np.abs(counts - 30).max() < 4 * np.sqrt(120 * 0.25 * 0.75)


@each_learner
def test_global_state_survives_a_run_and_an_interrupted_one(learner, request):
    def interrupt(*_):
        assert torch.get_num_threads() == 1
        raise KeyboardInterrupt

    threads = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(threads))
    torch.set_num_threads(3)
    before = global_state()
    play(learner())
    with pytest.raises(KeyboardInterrupt):
        play(learner(), pay=interrupt)
    assert global_state() == before


def test_a_fresh_process_writes_and_prints_nothing(tmp_path):
    script = """
import gymnasium as gym, numpy as np
from bandit_gym.agents.rl import A2C, DQN, PPO
for learner in PPO(), A2C(), DQN():
    env = gym.make("Bandit-TwoArm-v0", horizon=50)
    learner.learn(env, env.unwrapped.problem, np.random.default_rng(0))
"""
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    variables.pop("TORCHINDUCTOR_CACHE_DIR", None)
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.long
@each_learner
def test_it_learns_from_a_row_of_unscaled_features(learner):
    env = play(
        learner(),
        pay=lambda row, arm: float(arm == (row[0] > 5)),
        show=lambda rng: rng.normal([5, 1e6, 7], [1e-3, 1e4, 0]),
        n_arms=2,
        horizon=500,
        context="row",
        n_features=3,
    )
    # Ignoring the row is right half the time.
    assert np.mean(env.rewards[250:]) > 0.75


@pytest.mark.long
@each_learner
def test_it_learns_from_the_features_of_changing_arms(learner):
    env = play(
        learner(),
        pay=lambda arms, arm: arms[arm, 1],
        show=lambda rng: rng.normal(size=(4, 3)),
        horizon=500,
        context="changing-arms",
        n_features=3,
    )
    # Ignoring the features earns 0, and the best of four normals 1.03.
    assert np.mean(env.rewards[250:]) > 0.5


@pytest.mark.long
@each_learner
@pytest.mark.parametrize("action", ["arm", "mixture"])
def test_it_finds_the_best_expert(learner, action):
    env = play(
        learner(),
        pay=lambda _, chosen: chosen[2] if np.ndim(chosen) else float(chosen == 2),
        show=lambda rng: rng.random(4),
        horizon=500,
        feedback="full",
        action=action,
    )
    assert np.mean(env.rewards[250:]) > 0.75


@pytest.mark.parametrize("wild", [[0], [100], [0, 1, 2], range(0, 400, 40)], ids=str)
def test_wild_values_do_not_flatten_a_feature(wild):
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=400), rng.integers(2, size=400)]
    rows[list(wild)] = 1e10, -1e10
    problem = Problem(n_arms=2, context="row", n_features=2)
    scaler = StandardFeatures(Scripted(problem, None, lambda _: None))
    scaled = np.array([scaler.observation(row) for row in rows])
    deviations = np.delete(scaled, list(wild), axis=0)[200:].std(axis=0) * np.sqrt(2)
    assert deviations == pytest.approx(1, abs=0.3)


@pytest.mark.long
def test_ppo_learns_despite_one_row_with_a_huge_feature():
    sizes = iter([1, 1, 1e10, *[1] * 500])
    env = play(
        PPO(),
        pay=lambda row, arm: float(arm == (row[0] > 0)),
        show=lambda rng: rng.normal(size=1) * next(sizes),
        n_arms=2,
        horizon=500,
        context="row",
        n_features=1,
    )
    assert np.mean(env.rewards[250:]) > 0.75
