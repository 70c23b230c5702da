"""A task's own measures, and another goal's, reach every output by name."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from matplotlib import pyplot
from support import browser_page, race, row_of, write
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import bandit_gym
from bandit_gym import AgentError, InputError, Problem, compiled
from bandit_gym.api import run_race
from bandit_gym.engine.measures import Measure
from bandit_gym.race.execute.executors import Executor
from bandit_gym.race.plan.race import plan_race
from bandit_gym.report.terminal import ranking

PRICING = """
    import numpy as np
    import bandit_gym

    @bandit_gym.compiled
    class Pricing:
        problem = bandit_gym.Problem(n_arms=2, horizon=30, reward_range=(0, 1))
        measures = {measures}

        def __init__(self, price=2.5):
            self.price = price

        def reset(self, rng):
            self.rng, self.cost, self.means = rng, 0.0, np.array([0.3, 0.6])

        def pull(self, arm):
            self.cost += self.price * arm
            return float(self.rng.random() < self.means[arm])
"""


def pricing(folder, measures='["cost"]'):
    return f"{write(folder / 'pricing.py', PRICING.format(measures=measures))}:Pricing"


@pytest.mark.parametrize("settings", [{"compile": False}, {"compile": True}, {"jobs": 2}])
def test_the_tables_have_it_after_the_usual_columns(tmp_path, settings):
    results = race(pricing(tmp_path), ["random"], runs=300, record=True, **settings)
    costs = 2.5 * results.actions["random"].sum(axis=1)
    assert list(results.runs) == ["agent", "run", "cumulative_regret", "total_reward", "cost"]
    assert list(results.summary)[-4:] == ["bound", "seconds", "cost", "cost_se"]
    np.testing.assert_array_equal(results.runs["cost"], costs)
    row = row_of(results, "random")
    assert [row.cost, row.cost_se] == pytest.approx([costs.mean(), costs.std(ddof=1) / 300**0.5])


def test_every_output_shows_it(tmp_path, command):
    words = ["train", "--env", pricing(tmp_path, '{"cost": "lower"}'), "--no-compile"]
    words += ["--agents", "etc(m=15)", "random", "--out", "out", "--runs"]
    assert command(*words, 250)[0] == 0
    status, printed, _ = command(*words, 260)
    assert (status, "cost ± 95%" in printed, " 37.50 " in printed) == (0, True, True)
    results = bandit_gym.load("out")
    assert set(results.runs.query("agent == 'etc(m=15)'")["cost"]) == {37.5}
    (point,) = EventAccumulator("out/tensorboard/etc(m=15)").Reload().Scalars("race/cost")
    assert (point.step, point.value) == (30, 37.5)
    axes = results.plot(measure="cost").axes[0]
    assert axes.get_xlabel() == "cost, mean and 95% interval (lower is better)"
    assert 37.5 in [line.get_xdata()[0] for line in axes.lines]
    height, width, _ = pyplot.imread("out/regret.png").shape
    assert height > 0.8 * width
    with browser_page() as page:
        page.goto((tmp_path / "out/report.html").as_uri())
        assert "cost ± 95%" in page.inner_text("#ranking")
        page.select_option("#measure", "cost")
        assert "final cost" in page.text_content("#spread")


def test_it_is_swept_and_reaches_the_winners(tmp_path):
    sweep = {"env.price": [0, 2], "etc.m": [14, 15]}
    results = race(pricing(tmp_path), ["etc"], sweep=sweep, runs=3, compile=False)
    rows = results.summary[results.summary["etc.m"] == 15]
    assert list(rows["cost"]) == [0, 30]
    assert "cost_se" in results.winners
    assert results.plot(measure="cost").axes[0].get_ylabel().startswith("cost")


@pytest.mark.parametrize(
    ("measures", "error", "message"),
    [
        ('["cots"]', AgentError, "self.cots must be a number when a run ends; it is not set"),
        ('["means"]', AgentError, "self.means must be a number"),
        ('["seconds"]', InputError, "that the tables do not use; got 'seconds'"),
        ('["cost", "cost_se"]', InputError, "got 'cost_se'"),
        ("[0.5]", InputError, "must list the names of attributes; got .0.5.. If it has another"),
        ('{"cost": "less"}', InputError, "must be one of 'lower', 'higher'"),
    ],
)
def test_a_bad_measure_is_named(tmp_path, measures, error, message):
    with pytest.raises(error, match=message):
        race(pricing(tmp_path, measures), ["random"], runs=1, compile=False)


class Counted:
    problem, means = Problem(n_arms=2, horizon=3), (0, 1)

    def reset(self, rng):
        self.measures, self.rounds = ["rounds"], 0

    def pull(self, arm):
        self.rounds += 1
        return arm


@pytest.mark.parametrize("make", [str, gym.make], ids=["id", "env"])
def test_reset_may_declare_the_measures(make, request):
    bandit_gym.register_task("Own-v0", Counted)
    request.addfinalizer(lambda: gym.registry.pop("Own-v0"))
    assert list(race(make("Own-v0"), ["random"], runs=1).runs.iloc[0, 4:]) == [3]


@compiled
class EarnFive:
    """A goal that ends a run early, and ranks by a measure that has no curve."""

    measures = (Measure("pulls", "pulls", "lower"), Measure("earned", "earned", "higher", "curves"))

    def reset(self, task, agent, seed):
        self.pulls, self.earned = 0, 0.0

    def count_pull(self, action, outcome):
        self.pulls += 1
        self.earned += outcome[0]

    def hear(self, action, reward): ...
    def bound(self, task, agent): ...
    def running_totals(self, agent):
        return (self.earned,)

    def is_reached(self, agent):
        return self.earned >= 5


class Stubborn:
    def learn(self, env, problem, rng):
        while True:
            env.step(1)


def played(agents, compile, **parts):
    settings = {"env_kwargs": {"means": [0, 1]}, "horizon": 50, "runs": 4, "record": True}
    plan = plan_race("Bandit-Bernoulli-v0", agents, compile=compile, **settings)
    return run_race(replace(plan, **parts), Executor(), None, progress=False)


@pytest.mark.parametrize("compile", [True, False])
def test_another_goal_ends_runs_and_ranks_by_its_own_measure(compile, tmp_path):
    results = played(["etc(m=3)", Stubborn()], compile, goal=EarnFive(), measures=EarnFive.measures)
    assert results.summary[["agent", "pulls", "earned"]].values.tolist() == [
        ["Stubborn", 5, 5],
        ["etc(m=3)", 8, 5],
    ]
    assert set(results.curves.query("round >= 8")["earned"]) == {5}
    assert len(ranking(results, 100).renderables) > 2
    results.save(tmp_path)
    assert bandit_gym.load(tmp_path).standings["behind_leader"].tolist() == [0, 3]
