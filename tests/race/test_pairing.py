"""A user's task gives every agent the same luck, from its one generator."""

import copy
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import race

from bandit_gym import InputError, Problem, compiled, load
from bandit_gym.tasks.custom import adapted
from bandit_gym.tasks.pairing import MovableGenerator, has_changing_means

AGENTS = ["random", "greedy"]


@compiled
class Gammas:
    """Its draws take different numbers of words, and half a word may be left over."""

    problem = Problem(n_arms=3, horizon=60)

    def __init__(self, scale=1.0):
        self.scale = scale

    def reset(self, rng):
        self.rng, self.means, self.counts = rng, self.scale * rng.random(3), np.zeros(3)

    def pull(self, arm):
        self.counts[arm] += 1
        return self.rng.gamma(self.means[arm]) + 1e-3 * self.rng.integers(0, 9)


class Walk(Gammas):
    def pull(self, arm):
        reward = self.step()
        self.rng.random(arm)
        return reward

    def step(self):
        self.means[0] += self.rng.normal()
        return self.means[0]


class Rows(Gammas):
    problem = Problem(n_arms=3, horizon=60, context="row", n_features=1)

    def observe(self):
        self.row = self.rng.random(1)
        return self.row

    def pull(self, arm):
        self.rng.random(arm)
        return self.row[0]


def test_the_nth_pull_of_an_arm_pays_the_same_compiled_or_not():
    fast, plain = (race(Gammas, AGENTS, runs=3, record=True, compile=how) for how in (True, False))
    np.testing.assert_equal(fast.rewards, plain.rewards)
    for run in range(3):
        for arm in range(3):
            ours, theirs = (
                fast.rewards[each][run][fast.actions[each][run] == arm] for each in AGENTS
            )
            shared = min(len(ours), len(theirs))
            np.testing.assert_equal(ours[:shared], theirs[:shared])
    assert len(np.unique(fast.rewards["random"])) > 170


@pytest.mark.parametrize("task", [Walk, Rows])
def test_all_agents_meet_the_same_changes_and_contexts(task):
    rewards = race(task, AGENTS, runs=2, record=True).rewards
    np.testing.assert_equal(rewards["random"], rewards["greedy"])
    assert len(np.unique(rewards["random"])) == 120


def test_a_trial_finds_late_rare_and_indirect_changes():
    class Late(Gammas):
        def pull(self, arm):
            self.counts[arm] += 1
            if self.counts.sum() == 5000:
                self.rng.shuffle(self.means)
                np.negative(self.means, self.means)

    class Rare(Gammas):
        def pull(self, arm):
            self.means = self.means + (self.rng.random() < 1 / 5000)

    class Rewritten(Gammas):
        def pull(self, arm):
            self.means = self.means.copy()

    class Computed(Gammas):
        means = property(lambda self: [0, 1, 2])

    class Declared(Walk):
        problem = Problem(n_arms=3, changes=0)

    assert all(has_changing_means(each(), 6000) for each in (Walk, Late, Rare, Computed))
    assert not any(has_changing_means(each(), 6000) for each in (Gammas, Rewritten, Declared))


def test_a_trial_leaves_no_trace_outside_the_task():
    pulled = []

    class Shared:
        problem, means = Problem(n_arms=2), np.zeros(2)

        def reset(self, rng): ...
        def pull(self, arm):
            pulled.append(arm)
            self.means[arm] += 1

    assert has_changing_means(Shared(), 10)
    assert (list(Shared.means), pulled) == ([0, 0], [])


def extended(name):
    """The folders are from release 0.2.0: compare(task, ["random"], runs=3, compile=False)."""
    shutil.copytree(Path(__file__).with_name("paired"), "paired")
    task, out = f"paired/coins.py:{name}", f"paired/{name.lower()}"
    return race(task, ["random"], runs=5, compile=False, out=out), race(
        task, ["random"], runs=5, compile=False
    )


def test_an_old_folder_is_extended_if_its_task_draws_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours, fresh = extended("Coins")
    old = load(Path(__file__).with_name("paired") / "coins")
    assert list(ours.runs["total_reward"]) == list(fresh.runs["total_reward"])
    assert list(fresh.runs["total_reward"][:3]) == list(old.runs["total_reward"])


def test_an_old_folder_is_refused_if_its_task_draws_otherwise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="now gives other results"):
        extended("Shuffled")
    assert len(load("paired/shuffled").runs) == 3


def test_a_move_drops_a_kept_half_and_draws_are_uniform():
    luck, draws = MovableGenerator(5), []
    assert luck.rng.random() == np.random.default_rng(5).random()
    for count in range(4000):
        luck.rng.integers(9)
        luck.move_to(count % 2, count // 2)
        assert not luck.rng.bit_generator.state["has_uint32"]
        draws.append(luck.rng.random(2))
    assert np.abs(np.mean(draws, axis=0) - 0.5).max() < 4 * (12 * 4000) ** -0.5
    assert abs(np.corrcoef(np.transpose(draws))[0, 1]) < 4 * 4000**-0.5


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda task: pickle.loads(pickle.dumps(task))])
def test_a_copy_in_mid_run_moves_its_own_generator(clone):
    task = adapted(Gammas(), None)
    task.pull(0)
    twin = clone(task)
    assert [twin.pull(1), twin.pull(0)][::-1] == [task.pull(0), task.pull(1)]


def test_a_class_or_an_object_races_without_an_id():
    settings = {"horizon": 9, "runs": 2, "compile": False}
    by_class = race(Gammas, AGENTS, env_kwargs={"scale": 5.0}, **settings)
    by_object = race(task := Gammas(5.0), AGENTS, **settings)
    assert by_class.runs.equals(by_object.runs)
    assert not by_class.runs.equals(race(Gammas, AGENTS, **settings).runs)
    assert (by_object.experiment["env"], hasattr(task, "means")) == ("<Gammas>", False)
    with pytest.raises(InputError, match="pass its class"):
        race(task, AGENTS, env_kwargs={"scale": 2})


def test_declared_changes_are_marked():
    class Declared(Walk):
        problem, changes = Problem(n_arms=3, horizon=9, changes=2), (3, 6)

    results = race(Declared, ["random"], runs=1)
    assert (results.experiment["regret"], results.change_rounds) == ("dynamic regret", [3, 6])
