"""The learners in a race: side by side where they can, and any other algorithm by `sb3`."""

import numpy as np
import pytest

from bandit_gym import CannotPlay, InputError, compare
from bandit_gym.agents import A2C, DQN, PPO
from bandit_gym.race.plan.race import plan_race

ENV = "Bandit-TwoArm-v0"


class Alone:
    def __init__(self, learner):
        self.learner = learner

    def check(self, problem):
        pass

    def learn(self, env, problem, rng):
        self.learner.learn(env, problem, rng)


def regrets(results, label):
    return results.runs.query("agent == @label")["cumulative_regret"].to_numpy()


@pytest.mark.long
@pytest.mark.parametrize("delay", [0, 20])
@pytest.mark.parametrize("kind", [PPO, A2C, DQN])
def test_mean_regret_is_that_of_lone_models(kind, delay):
    size = {"horizon": 300, "delay": delay, "jobs": 1}
    together = regrets(compare(ENV, {"a": kind()}, runs=500, **size), "a")
    alone = regrets(compare(ENV, {"a": Alone(kind())}, runs=50, rl_runs=50, seed=1, **size), "a")
    error = together.std(ddof=1) * np.sqrt(1 / 500 + 1 / 50)
    assert alone.mean() == pytest.approx(together.mean(), abs=4 * error)
    assert together.mean() < 0.5 * 75  # random play's


def test_learners_get_every_run_unless_they_must_play_alone():
    race = plan_race(ENV, ["ucb", "ppo", "ppo(target_kl=0.1)"])
    assert [entry.runs for entry in race.entries] == [1000, 1000, 8]
    assert "a run at a time, since its setting target_kl" in " ".join(race.notes)
    late = plan_race(ENV, ["dqn"], delay=3, random_delay=True)
    assert (late.entries[0].runs, "random delays" in " ".join(late.notes)) == (8, True)


def test_a_group_of_runs_fits_in_memory():
    (entry,) = plan_race("Bandit-LinearContextual-v0", ["dqn"], horizon=10_000, runs=1000).entries
    problem, group = entry.task.problem, len(next(entry.batches()))
    stored = DQN().settings(problem)["buffer_size"] * 2 * problem.n_arms * problem.n_features
    assert 4 * stored * group < 300e6


def test_results_do_not_depend_on_jobs(monkeypatch):
    agent = type("Few", (A2C,), {"most_runs": lambda self, problem: 2})()
    one, two = (compare(ENV, [agent], runs=5, horizon=40, jobs=jobs).runs for jobs in (1, 2))
    assert one.equals(two)


@pytest.mark.parametrize(
    ("text", "env", "arguments"),
    [
        ("sb3('sb3_contrib:TRPO', n_steps=16, batch_size=16, gamma=0)", ENV, {}),
        ("sb3('sb3_contrib:RecurrentPPO', n_steps=16, batch_size=16, n_epochs=1)", ENV, {}),
        ("sb3('sb3_contrib:QRDQN', learning_starts=20)", "Bandit-Experts-v0", {"mixture": True}),
        ("sb3('SAC', learning_starts=35)", "Bandit-Experts-v0", {"mixture": True}),
    ],
)
def test_any_other_algorithm(text, env, arguments):
    settings = {"env_kwargs": arguments, "runs": 2, "horizon": 40, "jobs": 1, "record": True}
    first, again = (compare(env, [text], **settings).actions[text] for _ in range(2))
    assert np.array_equal(first, again)
    assert not np.array_equal(*first)


@pytest.mark.parametrize(
    ("text", "settings", "error", "message"),
    [
        ("sb3('sb3_contrib:TRP')", {}, InputError, "cannot find the algorithm"),
        ("sb3('os:getcwd')", {}, InputError, "algorithm must be like"),
        ("sb3('sb3_contrib:TRPO', n_step=8)", {}, InputError, "did you mean 'n_steps'"),
        ("sb3(0.1)", {}, InputError, "algorithm must be like"),
        ("sb3('PPO', policy='Mlp')", {}, InputError, "Policy Mlp unknown"),
        ("sb3('SAC')", {}, CannotPlay, "Box"),
        ("sb3('PPO')", {"delay": 2}, CannotPlay, "use ppo"),
    ],
)
def test_refused_before_the_race(text, settings, error, message):
    with pytest.raises(error, match=message):
        plan_race(ENV, [text], **settings)
