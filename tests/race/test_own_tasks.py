import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import ROOT, build, gym_loop, race

import bandit_gym
from bandit_gym import InputError, Problem, compiled


@compiled
class Signs:
    """The best arm follows the context, whose array is reused."""

    problem = Problem(n_arms=2, horizon=60, context="row", n_features=1)
    names = ("up", "down")

    def reset(self, rng):
        self.rng, self.x, self.means = rng, np.zeros(1), np.zeros(2)

    def observe(self):
        self.x[0] = self.rng.normal()
        self.means[0], self.means[1] = self.x[0], -self.x[0]
        return self.x

    def pull(self, arm):
        return self.means[arm] + self.rng.normal()


class OneStep(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(1), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, self.np_random.normal(3 * action), True, False, {}


def test_one_class_gives_an_env_and_compiled_races(request):
    bandit_gym.register_task("Bandit-Signs-v0", Signs)
    request.addfinalizer(lambda: gym.registry.pop("Bandit-Signs-v0"))
    check_env(gym.make("Bandit-Signs-v0").unwrapped)
    actions, _, info = gym_loop(gym.make("Bandit-Signs-v0", horizon=80), build("linucb"))
    results = race("Bandit-Signs-v0", ["linucb"], horizon=80, runs=2, record=True)
    np.testing.assert_array_equal(results.actions["linucb"][0], actions)
    assert results.runs["cumulative_regret"][0] == pytest.approx(info["cumulative_regret"])
    assert list(results.arms["name"]) == ["up", "down"]


def test_a_task_file_races_from_the_shell_on_workers(command):
    task = f"{ROOT / 'examples/my_task.py'}:Switch"
    words = "--env-kwargs at=4 --agents etc(m=1) --horizon 2 --runs 3 --jobs 2 --out out"
    assert command("train", "--env", task, *words.split())[0] == 0
    assert list(bandit_gym.load("out").runs["cumulative_regret"]) == pytest.approx([0.4] * 3)


@pytest.mark.parametrize("env", [OneStep(), OneStep], ids=["env", "function"])
def test_a_strangers_env_ranks_by_reward(env, tmp_path):
    problem = Problem(n_arms=2, horizon=50)
    results = race(env, ["random", "ucb"], problem=problem, runs=5, out=tmp_path)
    for tables in (results, bandit_gym.load(tmp_path)):
        assert list(tables.summary["agent"]) == ["ucb", "random"]
        assert tables.summary[["cumulative_regret", "bound"]].isna().all().all()
        assert tables.standings["behind_leader"][1] > 0


def test_a_strangers_regret_is_used_if_it_gives_one():
    results = race(gym.make("Bandit-TwoArm-v0"), ["etc(m=5)"], horizon=10, runs=2)
    assert list(results.runs["cumulative_regret"]) == [2.5, 2.5]


@pytest.mark.parametrize(
    ("problem", "message"), [(None, "problem=Problem"), (Problem(n_arms=3, horizon=5), "Discrete")]
)
def test_a_strangers_env_needs_a_problem_that_fits(problem, message):
    with pytest.raises(InputError, match=message):
        race(OneStep(), ["ucb"], problem=problem)


def test_means_of_your_own_that_differ_by_rounding_are_tied(request):
    class Sums:
        problem, means = Problem(n_arms=2, horizon=9), (0.3, 0.1 + 0.2)

        def reset(self, rng): ...
        def pull(self, arm):
            return 0.0

    bandit_gym.register_task("Sums-v0", Sums)
    request.addfinalizer(lambda: gym.registry.pop("Sums-v0"))
    assert race("Sums-v0", ["random"], runs=2).summary["best_arm_share"][0] == 1


def test_a_problem_is_known_by_more_digits_than_it_prints(tmp_path):
    def play(chance):
        prior = bandit_gym.GridPrior(np.array([[chance, 0.5]]), np.ones(1))
        problem = Problem(n_arms=2, horizon=3, prior=prior)
        race(OneStep, ["random"], problem=problem, runs=1, out=tmp_path)

    play(0.25)
    with pytest.raises(InputError, match="its task had other code"):
        play(0.25 + 1e-12)
