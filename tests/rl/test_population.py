"""Each learner of a population is still the library's algorithm, and is on its own."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from bandit_gym.agents import A2C, DQN, PPO
from bandit_gym.agents.rl.buffers import Replays
from bandit_gym.agents.rl.isolation import isolated
from bandit_gym.agents.rl.model import build, train

RUNS, MEMBER, HORIZON = 3, 1, 50
HIDDEN = {"net_arch": [8, 8]}
LIBRARY = {
    PPO: {"preset": "library", "n_steps": 12, "batch_size": 4, "n_epochs": 2},
    A2C: {"preset": "library", "normalize_advantage": True},
    DQN: {"preset": "library", "learning_starts": 9, "target_update_interval": 10},
}
CASES = [
    *((cls, given, "TwoArm") for cls in LIBRARY for given in ({}, HIDDEN, LIBRARY[cls])),
    *((cls, {}, task) for cls in LIBRARY for task in ("LinearContextual", "Experts")),
    (PPO, LIBRARY[PPO], "Experts"),
    (DQN, LIBRARY[DQN] | {"buffer_size": 16}, "LinearContextual"),
]


def env_of(task):
    return gym.make(f"Bandit-{task}-v0", horizon=HORIZON).unwrapped


def play(agent, task, change=lambda rewards: rewards, runs=range(RUNS)):
    """Every round's actions, with run k in the world of seed k."""
    envs, played = [env_of(task) for _ in runs], []
    seen = np.array([env.reset(seed=run)[0] for run, env in zip(runs, envs, strict=True)])
    agent.reset(envs[0].problem, [np.random.default_rng([7, run]) for run in runs])
    for _ in range(HORIZON):
        played.append(actions := agent.act_batch(seen))
        steps = [env.step(action)[:2] for env, action in zip(envs, actions, strict=True)]
        following, rewards = map(np.array, zip(*steps, strict=True))
        agent.update_batch(seen, actions, change(rewards), following)
        seen = following
    return np.array(played)


class SameWorld(gym.Wrapper):
    def reset(self, **_):
        return self.env.reset(seed=MEMBER)


@pytest.mark.parametrize(("cls", "given", "task"), CASES)
def test_a_member_learns_the_weights_of_a_lone_model(cls, given, task, monkeypatch):
    """The lone model plays in the library's own loop, with the member's draws and actions."""
    agent, actions, samples, orders = cls(**given), [], [], []
    from bandit_gym.agents.rl import buffers, population

    def spy(owner, name, kept, part):
        method = getattr(owner, name)

        def recorded(self, *arguments):
            kept.append(part(result := method(self, *arguments), *arguments))
            return result

        monkeypatch.setattr(owner, name, recorded)

    for kind in (population.PolicyGradients, population.QLearners):
        spy(kind, "choose", actions, lambda pulls, _: pulls.actions[[MEMBER]])
    spy(Replays, "places", samples, lambda places, _: places[MEMBER])
    spy(buffers.Draws, "take", orders, lambda draws, count: draws[MEMBER].argsort())
    play(agent, task)
    actions, samples = iter(actions), iter(samples)
    orders = (each for each in orders if len(each) == given.get("n_steps"))

    env = env_of(task)
    seed = int(np.random.default_rng([7, MEMBER]).integers(2**32))
    with isolated():
        settings = agent.settings(env.problem)
        lone = build(
            cls.algorithm, settings, env.problem, "preset" not in given, SameWorld(env), seed
        )
        start = {name: each.clone() for name, each in lone.policy.state_dict().items()}
        if cls is DQN:
            lone._sample_action = lambda *_: (next(actions),) * 2
            lone.replay_buffer.sample = lambda _, env: lone.replay_buffer._get_samples(
                next(samples), env
            )
        else:
            lone.policy.action_dist.sample = lambda: torch.from_numpy(next(actions))
            if given.get("batch_size"):
                monkeypatch.setattr(np.random, "permutation", lambda _: next(orders))
        train(lone, HORIZON)

    stacked, moved = agent._population.model.policy.state_dict(), 0
    for name, weights in lone.policy.state_dict().items():
        own = stacked[name.replace("log_std", "log_stds")][MEMBER]
        own = own.T if name.endswith("weight") else own.reshape(weights.shape)
        assert own.numpy() == pytest.approx(weights.numpy(), abs=2e-5, rel=1e-4), name
        moved = max(moved, float((weights - start[name]).abs().max()))
    assert moved > 5e-4


@pytest.mark.parametrize(("cls", "given", "task"), CASES)
def test_one_runs_rewards_change_no_other_runs_pulls(cls, given, task):
    usual = play(cls(**given), task)
    changed = play(cls(**given), task, lambda rewards: rewards * [-300, 1, 1])
    assert np.array_equal(usual[:, 1:], changed[:, 1:])
    assert not np.array_equal(usual[:, 1], usual[:, 2])
    assert "preset" in given or not np.array_equal(usual[:, 0], changed[:, 0])


@pytest.mark.parametrize("cls", LIBRARY)
def test_a_runs_pulls_follow_from_its_own_seed(cls):
    assert np.array_equal(play(cls(), "TwoArm")[:, 2], play(cls(), "TwoArm", runs=[2])[:, 0])


def test_settings_that_couple_the_runs_are_named():
    problem = env_of("TwoArm").problem
    assert PPO(net_arch=[64], n_steps=64).why_alone(problem) is None
    assert "target_kl" in PPO(target_kl=0.01).why_alone(problem)
    assert "activation_fn" in DQN(policy_kwargs={"activation_fn": torch.nn.PReLU}).why_alone(
        problem
    )
