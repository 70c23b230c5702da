"""Trained models in a race, held to their own `predict` on the env of their training."""

import warnings
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import FrameStackObservation, TransformObservation
from sb3_contrib import ARS, QRDQN, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper, VecMonitor, VecNormalize
from support import race, ready

from bandit_gym import CannotPlay, collect, run_seeds
from bandit_gym.agents.rl import Frozen, SB3VecEnv
from bandit_gym.agents.rl.isolation import isolated
from bandit_gym.engine.outside_state import GlobalGenerators
from bandit_gym.envs.wrappers import (
    FlatObservation,
    LastStep,
    PosteriorSummary,
    SimplexAction,
    VectorLastStep,
)
from bandit_gym.errors import InputError
from bandit_gym.race.plan.identity import code_hash

ARMS = "Bandit-BernoulliPrior-v0", {"n_arms": 3, "horizon": 12}
FEATURES = "Bandit-LinearContextual-v0", {"n_arms": 3, "n_features": 2, "horizon": 12}
EXPERTS = "Bandit-Experts-v0", {"means": [0.2, 0.5, 0.8], "mixture": True, "horizon": 12}
ON_POLICY, OFF_POLICY = {"n_steps": 12, "batch_size": 12, "n_epochs": 1}, {"buffer_size": 20}
OFF_POLICY |= {"learning_starts": 4, "batch_size": 4}
SETTINGS = {PPO: ON_POLICY, RecurrentPPO: ON_POLICY, DQN: OFF_POLICY, QRDQN: OFF_POLICY}
SETTINGS |= {SAC: OFF_POLICY}


def made(task, *wrappers):
    env = gym.make(task[0], **task[1])
    for wrapper in wrappers:
        env = wrapper(env)
    return env


class Sine(torch.nn.Module):
    def forward(self, inputs):
        return torch.sin(10 * inputs)


def trained(algorithm, env, **settings):
    """Briefly trained, and then given weights so large that every input sways the action."""
    policy, sizes = "MlpPolicy", {"net_arch": [8], "activation_fn": Sine}
    if algorithm is RecurrentPPO:
        policy, sizes = "MlpLstmPolicy", sizes | {"lstm_hidden_size": 8}
    if isinstance(env.observation_space, gym.spaces.Dict):
        policy = "MultiInputPolicy"
    with isolated():
        settings = SETTINGS.get(algorithm, {}) | settings
        model = algorithm(policy, env, seed=0, policy_kwargs=sizes, **settings)
        model.learn(12)
        for weights in model.policy.parameters():
            torch.nn.init.normal_(weights)
    return model


@cache
def recurrent():
    return trained(RecurrentPPO, made(ARMS, LastStep))


def raced(task, agents, **settings):
    return race(task[0], agents, env_kwargs=task[1], **{"runs": 4, "record": True} | settings)


def own_rewards_and_actions(model, env, seeds=2**64, scale=lambda observation: observation):
    """A race seeds an env that it is given ready made with one of only 2**32 `seeds`."""
    rewards, actions = np.zeros((4, 12)), []
    for run in range(4):
        observation, state = env.reset(seed=run_seeds(0, run)[0] % seeds)[0], None
        for round_ in range(12):
            action, state = model.predict(scale(observation), state, deterministic=True)
            observation, rewards[run, round_], *_ = env.step(action)
            actions.append(action)
    assert len(np.unique(actions, axis=0)) > 1, "a constant policy would prove nothing"
    return rewards, np.array(actions)


def assert_plays_as_itself(results, model, env, **how):
    rewards, actions = own_rewards_and_actions(model, env, **how)
    (label,) = results.rewards
    np.testing.assert_allclose(results.rewards[label], rewards, atol=1e-12)
    if actions.ndim == 1:
        np.testing.assert_array_equal(results.actions[label].ravel(), actions)


@pytest.mark.parametrize(
    ("algorithm", "task", "wrappers"),
    [
        (RecurrentPPO, ARMS, [LastStep]),
        (RecurrentPPO, ARMS, []),
        (PPO, ARMS, [PosteriorSummary]),
        (QRDQN, ARMS, [PosteriorSummary, FlatObservation]),
        (DQN, FEATURES, [FlatObservation]),
        (ARS, FEATURES, []),
        (A2C, EXPERTS, []),
        (SAC, EXPERTS, [SimplexAction]),
    ],
)
def test_a_model_plays_as_on_the_env_of_its_training(algorithm, task, wrappers):
    model = trained(algorithm, made(task, *wrappers))
    assert_plays_as_itself(raced(task, model), model, made(task, *wrappers))


def test_a_model_from_a_vector_env_plays_too():
    envs = gym.make_vec(ARMS[0], 2, autoreset_mode="SameStep", **ARMS[1])
    model = trained(PPO, SB3VecEnv(VectorLastStep(envs)))
    assert_plays_as_itself(raced(ARMS, [model]), model, made(ARMS, LastStep))


def reversed_observation(env):
    return TransformObservation(env, np.flip, env.observation_space)


def as_dict(env):
    space = gym.spaces.Dict(last=env.observation_space)
    return TransformObservation(env, lambda last: {"last": last}, space)


@pytest.mark.parametrize(
    "wrapper", [lambda env: FrameStackObservation(env, 2), as_dict, reversed_observation]
)
def test_other_wrappers_must_be_on_the_raced_env(wrapper):
    env = made(ARMS, LastStep, wrapper)
    model = trained(PPO, env)
    with pytest.raises(CannotPlay, match=r"^PPO: .*pass compare the env with"):
        raced(ARMS, model)
    assert_plays_as_itself(race(env, model, runs=4, record=True), model, env, seeds=2**32)


@pytest.mark.parametrize("wrappers", [[LastStep], [LastStep, as_dict]])
def test_observations_are_normalised_by_the_statistics_of_training(wrappers, tmp_path):
    envs = VecNormalize(DummyVecEnv([lambda: made(ARMS, *wrappers)]), clip_obs=1.5)
    model, env = trained(PPO, envs), made(ARMS, *wrappers)
    results = race(env, model, runs=4, record=True)
    assert_plays_as_itself(results, model, env, seeds=2**32, scale=envs.normalize_obs)

    model.save(tmp_path / "model")
    with isolated():
        with pytest.raises(InputError, match=r"PPO.load\(path, env=VecNormalize"):
            Frozen(PPO.load(tmp_path / "model"))
        assert Frozen(PPO.load(tmp_path / "model", env=envs)).training_env.scalings


def test_a_saved_q_learner_warns_that_it_may_have_lost_its_statistics(tmp_path):
    trained(DQN, env := made(FEATURES)).save(tmp_path / "model")
    with isolated(), warnings.catch_warnings(action="error"):
        Frozen(DQN.load(tmp_path / "model", env=env))
        with pytest.raises(UserWarning, match="does not say whether"):
            Frozen(DQN.load(tmp_path / "model"))


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_sampled_actions_have_the_models_chances(algorithm):
    model = trained(algorithm, made(ARMS))
    if algorithm is DQN:
        model.exploration_rate = 0.6
        chances = 0.2 + 0.4 * (np.arange(3) == model.predict(0, deterministic=True)[0])
    else:
        chances = (
            model.policy.get_distribution(torch.zeros(1)).distribution.probs[0].detach().numpy()
        )
    agent = ready(Frozen(model, deterministic=False), n_arms=3)
    counts = np.bincount([agent.act(0) for _ in range(600)], minlength=3)
    assert (abs(counts - 600 * chances) < 4 * np.sqrt(600 * chances * (1 - chances))).all()


def test_only_the_races_seed_decides_the_results_and_nothing_else_changes():
    agents = {"best": recurrent(), "sampled": Frozen(recurrent(), deterministic=False)}
    weights, generators = code_hash(Frozen(recurrent())), GlobalGenerators()
    here = raced(ARMS, agents).actions
    assert not generators.were_used()
    assert code_hash(Frozen(recurrent())) == weights
    assert not np.array_equal(here["best"], here["sampled"])
    np.testing.assert_equal(raced(ARMS, agents, jobs=2).actions, here)


def test_the_identity_follows_the_weights_and_the_settings(tmp_path):
    recurrent().save(tmp_path / "model")
    with isolated():
        model, again = (RecurrentPPO.load(tmp_path / "model") for _ in range(2))
        again.predict(again.observation_space.sample())
    frozen = Frozen(model)
    hashes = [code_hash(frozen), code_hash(Frozen(model, deterministic=False))]
    assert code_hash(Frozen(again)) == code_hash(Frozen(recurrent())) == hashes[0]
    model.policy.action_net.bias.data[0] += 1e-6
    again.policy.mlp_extractor.policy_net[1] = torch.nn.ReLU()
    assert len({*hashes, code_hash(Frozen(model)), code_hash(Frozen(again))}) == 4
    assert code_hash(frozen) == hashes[0]


def test_a_folder_refuses_another_model(tmp_path, monkeypatch):
    monkeypatch.setattr("bandit_gym.report.plot.save_race", lambda *_: None)
    model = trained(PPO, made(ARMS))
    raced(ARMS, model, out=tmp_path)
    assert len(raced(ARMS, model, out=tmp_path, runs=5).runs) == 5
    with isolated():
        model.learn(12)
    with pytest.raises(InputError, match="'PPO' have changed"):
        raced(ARMS, model, out=tmp_path, runs=5)


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ((ARMS[0], {"n_arms": 4}), {}, r"Discrete\(3\), and this task takes Discrete\(4\)"),
        (FEATURES, {}, "history wrapper needs a multi-armed task"),
        (ARMS, {"delay": 2}, "late rewards"),
    ],
)
def test_a_task_that_does_not_fit_is_refused(task, settings, message):
    with pytest.raises(CannotPlay, match=f"^RecurrentPPO: .*{message}"):
        raced(task, [recurrent(), "ucb"], **settings)


def test_features_of_another_shape_are_refused_though_as_many():
    model = trained(PPO, made(FEATURES, lambda env: gym.wrappers.ReshapeObservation(env, (2, 3))))
    with pytest.raises(CannotPlay, match=r"shape \(2, 3\), and this task shows .* \(3, 2\)"):
        raced(FEATURES, model)


def test_a_model_that_saw_a_one_hot_number_is_not_shown_the_bare_one():
    with pytest.raises(CannotPlay, match="pass compare the env with them on"):
        raced(ARMS, trained(PPO, made(ARMS, FlatObservation)))


def test_what_is_no_working_model_is_refused():
    model = trained(DQN, made(ARMS))
    with pytest.raises(InputError, match="needs a stable-baselines3 model"):
        Frozen("model.zip")
    model.q_net.q_net[0].bias.data[0] = np.nan
    with pytest.raises(InputError, match="diverged"):
        Frozen(model)


@pytest.mark.parametrize(("algorithm", "steps"), [(PPO, 0), (DQN, 50)])
def test_a_model_without_an_update_is_refused(algorithm, steps):
    with isolated():
        model = algorithm(
            "MlpPolicy",
            made(ARMS),
            **SETTINGS[algorithm] | ({"learning_starts": 100} if steps else {}),
        ).learn(steps)
    with pytest.raises(InputError, match=r"has had no update.*'ppo'"):
        raced(ARMS, model)
    assert len(raced(ARMS, Frozen(model, allow_untrained=True)).runs) == 4


def test_weights_from_a_trained_model_count_as_training():
    model = trained(PPO, made(ARMS, LastStep))
    with isolated():
        other = PPO("MlpPolicy", model.env, policy_kwargs=model.policy_kwargs)
    other.set_parameters(model.get_parameters())
    assert_plays_as_itself(raced(ARMS, other), model, made(ARMS, LastStep))


class VecReversed(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()[:, ::-1].copy()

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations[:, ::-1].copy(), *rest


def vector_envs():
    return VectorLastStep(gym.make_vec(ARMS[0], 2, autoreset_mode="SameStep", **ARMS[1]))


def reversed_inside():
    envs = vector_envs()
    envs.metadata = (metadata := envs.metadata) | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    envs = gym.wrappers.vector.TransformObservation(envs, lambda x: x[:, ::-1].copy())
    envs.metadata = metadata
    return SB3VecEnv(envs)


def reversed_in_each_copy():
    makers = [lambda: made(ARMS, LastStep, reversed_observation)] * 2
    return SB3VecEnv(gym.vector.SyncVectorEnv(makers, autoreset_mode="SameStep"))


@pytest.mark.parametrize(
    "envs", [lambda: VecReversed(SB3VecEnv(vector_envs())), reversed_inside, reversed_in_each_copy]
)
def test_wrappers_of_vector_envs_need_their_like_on_the_raced_env(envs):
    model, env = trained(PPO, VecMonitor(envs())), made(ARMS, LastStep, reversed_observation)
    with pytest.raises(CannotPlay, match=r"trained under (VecReversed|TransformObservation);"):
        raced(ARMS, model)
    assert_plays_as_itself(race(env, model, runs=4, record=True), model, env, seeds=2**32)


@pytest.mark.parametrize("outer", [VecReversed, VecNormalize])
def test_a_change_after_the_scaling_is_refused(outer):
    with pytest.raises(InputError, match="must be the outermost"):
        Frozen(trained(PPO, outer(VecNormalize(SB3VecEnv(vector_envs())))))


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("horizon", [12, 7])
def test_a_saved_model_needs_no_statistics_of_rewards(algorithm, horizon, tmp_path):
    task = ARMS[0], ARMS[1] | {"horizon": horizon}
    envs = VecNormalize(DummyVecEnv([lambda: made(task, LastStep)]), norm_obs=False)
    (model := trained(algorithm, envs)).save(tmp_path / "model")
    with isolated(), warnings.catch_warnings(action="error"):
        loaded = Frozen(algorithm.load(tmp_path / "model"))
    assert_plays_as_itself(raced(ARMS, loaded), model, made(ARMS, LastStep))


def test_a_recurrent_state_ends_with_each_episode_of_a_foreign_env():
    env = made((ARMS[0].replace("Prior", ""), {"means": [0.2, 0.5, 0.8], "horizon": 4}), LastStep)
    model, expected = recurrent(), []
    for seed in [run_seeds(0, 0)[0] % 2**32, *[None] * 9]:
        observation, state = env.reset(seed=seed)[0], None
        for _ in range(4):
            action, state = model.predict(observation, state, deterministic=True)
            observation = env.step(action)[0]
            expected.append(action)
    results = race(env, {"it": model}, horizon=40, runs=1, record=True)
    np.testing.assert_array_equal(results.actions["it"][0], expected)
    np.testing.assert_array_equal(collect(env, model, 40, explore=1e-9)["action"], expected)


@pytest.mark.parametrize(
    ("algorithm", "settings", "changes"),
    [
        (PPO, {}, [12]),
        (PPO, {"sde_sample_freq": 5}, [5, 10, 12, 17]),
        (SAC, {"train_freq": 6}, [6, 12, 18]),
    ],
)
def test_gsde_noise_is_drawn_as_often_as_in_training(algorithm, settings, changes):
    model = trained(algorithm, made(EXPERTS, SimplexAction), use_sde=True, **settings)
    for weights in model.policy.parameters():
        weights.data *= 0.05  # so that actions are not clipped
    frozen, runs = Frozen(model, deterministic=False), []
    for seed in (0, 1):
        ready(frozen, seed, n_arms=3, action="mixture", feedback="full")
        runs.append(np.array([frozen.act(np.ones(3)) for _ in range(20)]))
    assert list(np.diff(runs[0], axis=0).any(axis=1).nonzero()[0] + 1) == changes
    assert not np.allclose(*runs)
    before = code_hash(Frozen(model))
    model.policy.reset_noise()
    assert code_hash(Frozen(model)) == before


def test_an_image_is_shown_with_its_channels_first():
    def as_image(env):
        space = gym.spaces.Box(0, 255, (3, 2, 1), np.uint8)
        return TransformObservation(env, lambda x: (abs(x) * 99).astype(np.uint8)[..., None], space)

    model = trained(PPO, env := made(FEATURES, as_image))
    assert model.observation_space.shape == (1, 3, 2)
    assert_plays_as_itself(race(env, model, runs=4, record=True), model, env, seeds=2**32)
