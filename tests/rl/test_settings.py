import copy
import subprocess
import sys

import cloudpickle
import pytest

from bandit_gym.agents.rl import A2C, DQN, PPO
from bandit_gym.errors import CannotPlay, InputError
from bandit_gym.protocol import Problem

PROBLEM = Problem(n_arms=2, horizon=2000)


def test_making_and_checking_a_learner_imports_no_torch():
    script = """
import sys
from bandit_gym.agents.rl import A2C, DQN, PPO
from bandit_gym.protocol import Problem
for learner in PPO(), A2C(), DQN(), PPO(preset="library"):
    learner.check(Problem(n_arms=2, horizon=10))
assert not {"torch", "stable_baselines3"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_without_the_library_one_line_says_how_to_add_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(InputError, match=r'^[^\n]*pip install "stable-baselines3[^\n]*$'):
        PPO()


def test_an_override_replaces_one_setting():
    settings = PPO(learning_rate=0.1).settings(PROBLEM)
    assert (settings["learning_rate"], settings["gamma"]) == (0.1, 0)


def test_ppo_has_half_the_entropy_bonus_unless_it_has_hidden_layers():
    learners = A2C(), PPO(), PPO(net_arch=[8])
    bonuses = [learner.settings(PROBLEM)["ent_coef"] for learner in learners]
    assert bonuses == pytest.approx([0.001**0.5, 0.001**0.5 / 2, 0.001**0.5])


def test_the_library_preset_sets_only_the_overrides():
    assert DQN(preset="library").settings(PROBLEM) == {}
    assert A2C(preset="library", net_arch=[8]).settings(PROBLEM) == {
        "policy_kwargs": {"net_arch": [8]}
    }


def test_policy_kwargs_are_merged_key_by_key():
    merged = DQN(policy_kwargs={"optimizer_kwargs": {"eps": 1e-3}}).settings(PROBLEM)
    assert merged["policy_kwargs"] == {"net_arch": [], "optimizer_kwargs": {"eps": 1e-3}}


@pytest.mark.parametrize("name", ["n_steps", "batch_size"])
def test_ppos_batch_and_rollout_follow_each_other(name):
    settings = PPO(**{name: 50}).settings(PROBLEM)
    assert settings["n_steps"] == settings["batch_size"] == 50


def test_a_chosen_optimizer_is_not_overruled_by_the_presets():
    assert "optimizer_class" not in A2C(use_rms_prop=True).settings(PROBLEM)["policy_kwargs"]


@pytest.mark.parametrize(
    ("learner", "given", "message"),
    [
        (PPO, {"learning_rat": 0.1}, "did you mean 'learning_rate'"),
        (A2C, {"n_epochs": 2}, "no argument 'n_epochs'"),
        (PPO, {"preset": "libary"}, "preset must be one of"),
        (PPO, {"learning_rate": -1}, "learning_rate must be"),
        (DQN, {"learning_rate": "fast"}, "learning_rate must be"),
        (A2C, {"gamma": float("nan")}, "gamma must be"),
        (DQN, {"batch_size": 0}, "batch_size must be"),
        (PPO, {"net_arch": 64}, "list of layer widths"),
        (PPO, {"net_arch": [8], "policy_kwargs": {"net_arch": [4]}}, "given twice"),
        (PPO, {"seed": 1}, "set by the race"),
        (PPO, {"policy_kwargs": {"net_ach": [8]}}, "net_ach"),
        (PPO, {"use_sde": True}, "continuous actions"),
        (DQN, {"net_arch": {"pi": [8]}}, "refuses DQN's settings"),
    ],
)
def test_bad_settings_are_refused_before_any_run(learner, given, message):
    with pytest.raises(InputError, match=message):
        learner(**given).check(PROBLEM)


def test_an_unknown_horizon_is_refused():
    with pytest.raises(CannotPlay, match="needs the horizon"):
        DQN().check(Problem(n_arms=2))


@pytest.mark.parametrize("learner", [PPO, A2C, DQN])
def test_copies_keep_their_settings(learner):
    original = learner(learning_rate=lambda left: 0.5 * left, net_arch=[4])
    original.check(PROBLEM)
    for twin in copy.deepcopy(original), cloudpickle.loads(cloudpickle.dumps(original)):
        assert twin.settings(PROBLEM)["learning_rate"](0.5) == 0.25
        assert twin.overrides["policy_kwargs"] == {"net_arch": [4]}
