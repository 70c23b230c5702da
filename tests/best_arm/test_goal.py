"""The goal itself: who enters, what is counted, and how it is shown and stored."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import AB_TABLE, browser_page, make, needs_rl, race, row_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import bandit_gym
from bandit_gym import AgentError, CannotPlay, InputError, Problem
from bandit_gym.envs.wrappers import LastStep, NameBestArm
from bandit_gym.race.plan.race import plan_race
from bandit_gym.report.stopping import stopping_notes

SURE = {"env_kwargs": {"means": [0, 1]}, "goal": "best-arm", "compile": False}


class Turns:
    def reset(self, problem, rng):
        self.t, self.totals = 0, np.zeros(problem.n_arms)

    def act(self, observation):
        self.t += 1
        return self.t % len(self.totals)

    def update(self, observation, action, reward, next_observation):
        self.totals[action] += reward


class Hasty(Turns):
    def should_stop(self):
        return self.t == 3

    def recommend(self):
        return 0


class Owner:
    def check(self, problem): ...
    def learn(self, env, problem, rng):
        for t in range(1, problem.horizon + 1):
            env.step(t % 2)


def sure(agents, **settings):
    return race("Bandit-Bernoulli-v0", agents, **SURE | {"runs": 3} | settings)


@pytest.mark.parametrize(
    ("rule", "pulls"), [({}, 8), ({"delay": 5}, 13), ({"update_every": 6}, 12)]
)
def test_any_agent_or_learner_stops_by_the_shared_rule_on_what_has_arrived(rule, pulls):
    # Z is t log 2 here, which first passes log(2t / 0.1) at t = 8.
    results = sure([Turns(), Owner(), "round-robin"], delta=0.1, horizon=20, record=True, **rule)
    assert list(results.runs)[2:] == ["pulls", "wrong", "simple_regret", "capped"]
    assert {tuple(row) for row in results.runs.iloc[:, 2:].to_numpy()} == {(pulls, 0, 0, 0)}
    assert (results.actions["Turns"] == -1).sum(axis=1).tolist() == [20 - pulls] * 3


def test_a_capped_run_and_too_many_errors_are_shown():
    results = sure([Turns(), Hasty()], delta=0.1, horizon=7, runs=5)
    assert results.summary[
        ["agent", "pulls", "wrong", "simple_regret", "capped"]
    ].values.tolist() == [
        ["Turns", 7, 0, 0, 1],
        ["Hasty", 3, 1, 1, 0],
    ]
    capped, errors = stopping_notes(results)
    assert "Hasty is wrong in 5 of 5 runs: more than delta=0.1 allows" in errors
    assert "Turns reached the cap of 7 pulls in 5 of 5 runs" in capped
    assert row_of(sure([Turns()], delta=0.1, horizon=8), "Turns").capped == 0


def test_a_budget_ranks_by_errors_and_ignores_should_stop():
    results = sure([Hasty(), Turns()], horizon=10)
    assert results.summary[["agent", "wrong", "pulls"]].values.tolist() == [
        ["Turns", 0, 10],
        ["Hasty", 1, 10],
    ]
    assert results.plot().axes[0].get_ylabel().startswith("share wrong if asked then")


def test_the_best_average_breaks_ties_at_random():
    results = sure([Turns()], env_kwargs={"means": [0, 1e-9]}, horizon=2, runs=400)
    assert abs(row_of(results, "Turns").wrong - 0.5) < 4 * 0.025


def test_a_gap_of_exactly_epsilon_is_right():
    results = sure([Hasty()], env_kwargs={"means": [0.5, 0.55]}, horizon=4, epsilon=0.05)
    assert (row_of(results, "Hasty").wrong, results.runs["simple_regret"].min() > 0.05) == (0, True)


class Shop(Turns):
    def recommend(self, customer):
        raise AssertionError

    def should_stop(self):
        raise AssertionError


def test_methods_of_those_names_are_not_called_for_regret():
    assert len(race("Bandit-TwoArm-v0", [Shop()], horizon=9, runs=1).curves) == 9
    findings = {each.topic: each for each in bandit_gym.check(Shop(), compile=False).findings}
    assert findings["stopping"].status == "warning"


@pytest.mark.parametrize("answer", [2, 0.0, None])
def test_a_bad_answer_is_named(answer):
    class Vague(Hasty):
        def recommend(self):
            return answer

    with pytest.raises(AgentError, match="recommend\\(\\) must return an integer from 0 to 1"):
        sure([Vague()], delta=0.1)


def test_check_finds_a_hasty_agent():
    faults = {each.topic: each.message for each in bandit_gym.check(Hasty(), compile=False).faults}
    assert "names a wrong arm in 16 of 24 runs" in faults["stopping"]


def test_tied_arms_get_a_warning_before_the_race():
    tied = SURE | {"env_kwargs": {"means": [0.3, 0.1 + 0.2, 0]}, "delta": 0.1}
    with pytest.warns(UserWarning, match="best arms tie.*cap of 10,000,000.*epsilon"):
        plan_race("Bandit-Bernoulli-v0", ["top-two"], **tied)


@pytest.mark.parametrize(
    ("env", "settings", "message"),
    [
        ("LinearContextual", {"goal": "best-arm"}, "depends on the context"),
        ("Experts", {"goal": "best-arm"}, "depends on the rewards so far"),
        ("TwoArm", {"delta": 0.1}, "belong to goal='best-arm'"),
        ("TwoArm", {"goal": "best"}, "goal must be one of"),
        ("TwoArm", {"goal": "best-arm", "delta": 1}, "delta must be"),
        ("TwoArm", {"goal": "best-arm", "threshold": "heuristic"}, "with a delta"),
        ("TwoArm", {"goal": "best-arm", "sweep": {"delta": [None, 0.1]}}, "cannot mix"),
    ],
)
def test_a_goal_that_does_not_fit_is_refused(env, settings, message):
    with pytest.raises(InputError, match=message):
        race(f"Bandit-{env}-v0", ["ucb"], **settings)


def test_each_kind_of_goal_has_its_own_agents():
    def defaults(**goal):
        return [
            each.label for each in plan_race("Bandit-TwoArm-v0", goal="best-arm", **goal).entries
        ]

    shared = ["round-robin", "track-and-stop", "top-two"]
    assert defaults(delta=0.1) == [*shared, "kl-lucb", "lil-ucb", "betting-race"]
    assert defaults(horizon=50) == [*shared, "halving", "successive-rejects"]
    with pytest.raises(CannotPlay, match="halving needs a fixed budget"):
        sure(["halving"], delta=0.1)


def test_the_default_agents_fit_every_task_of_a_sweep():
    plan = plan_race("Bandit-Bernoulli-v0", goal="best-arm", sweep={"horizon": [20, 200]})
    assert {"halving", "top-two"} & {each.label for each in plan.entries} == {"top-two"}


def test_a_stop_that_is_a_property_is_refused():
    class Flagged(Turns):
        should_stop = property(lambda self: self.t > 3)

    with pytest.raises(CannotPlay, match="should_stop must be a method"):
        sure([Flagged()], delta=0.1)


def test_a_setting_that_breaks_delta_does_not_win_a_sweep():
    task = {"env_kwargs": {"means": [0.7, 0.5, 0.4]}, "horizon": 3000, "runs": 30}
    results = sure(["lil-ucb"], delta=0.05, sweep={"lil-ucb.sigma": [0.01, 0.5]}, **task)
    assert (results.summary["lil-ucb.sigma"][0], results.winners["lil-ucb.sigma"][0]) == (0.5, 0.5)
    assert results.summary["pulls"].is_monotonic_decreasing
    assert list(results.standings["rank_low"]) == [1, 2]


@pytest.mark.parametrize("env", ["Bandit-Linear-v0", "Bandit-Parametric-v0"])
def test_arms_that_tell_of_each_other_have_no_lower_bound(env):
    goal = {"goal": "best-arm", "delta": 0.1, "horizon": 9, "runs": 1}
    assert race(env, [Turns()], **goal).summary["bound"].isna().all()


def test_shrunk_means_warn_of_rare_ties_and_claim_no_gain():
    table = AB_TABLE[:2].assign(visitors=1000, conversions=[100, 145])
    goal = {"goal": "best-arm", "delta": 0.1, "horizon": 9, "runs": 1}
    with pytest.warns(UserWarning, match="tie in some runs"):
        results = race(
            "Bandit-Data-v0", [Turns()], env_kwargs={"data": table, "means": "shrunk"}, **goal
        )
    assert "gain" not in repr(results)


class Moving:
    problem = Problem(n_arms=2, horizon=50, reward_range=(0, 1))

    def __init__(self, at):
        self.at = at

    def reset(self, rng):
        self.means, self.t = [0, 1], 0

    def pull(self, arm):
        reward, self.t = self.means[arm], self.t + 1
        self.means = [1, 0] if self.t >= self.at else self.means
        return reward


def test_a_task_of_your_own_enters_until_its_means_move(request):
    bandit_gym.register_task("Moving-v0", Moving)
    request.addfinalizer(lambda: gym.registry.pop("Moving-v0"))
    goal = {"goal": "best-arm", "delta": 0.1, "runs": 1}
    assert race("Moving-v0", [Turns()], env_kwargs={"at": 99}, **goal).runs["pulls"][0] == 8
    with pytest.raises(AgentError, match="means moved by round 4"):
        race("Moving-v0", [Turns()], env_kwargs={"at": 3}, **goal)


def test_a_tables_rates_have_their_lower_bound():
    goal = {"goal": "best-arm", "delta": 0.1, "runs": 2, "compile": False}
    table = {"data": AB_TABLE, "means": "observed"}
    results = race("Bandit-Data-v0", ["top-two"], env_kwargs=table, **goal)
    time = bandit_gym.theory.characteristic_time([0.1, 0.3, 0.15])
    assert results.summary["bound"][0] == pytest.approx(time * 0.8 * np.log(9))


def test_it_is_swept_resumed_and_shown_everywhere(command, tmp_path):
    words = [
        "train",
        "--goal",
        "best-arm",
        "--threshold",
        "heuristic",
        "--agents",
        "top-two",
        "lil-ucb",
        "--no-compile",
    ]
    words += ["--env-kwargs", "gap=2", "--sweep", "delta=[0.1,0.001]", "--out", "out", "--runs"]
    assert command(*words, 10)[0] == 0
    status, printed, _ = command(*words, 20)
    assert status == 0
    for text in ("best arm at delta 0.001", "pulls ± 95%", "lower bound", "does not guarantee"):
        assert text in printed
    assert printed.count("stops by a rule of its own that has no proof") == 2
    results = bandit_gym.load("out")
    pulls = results.runs.query("agent == 'top-two' and delta == 0.1")["pulls"].to_numpy()
    points = EventAccumulator("out/tensorboard/top-two [delta=0.1]").Reload().Scalars("race/capped")
    assert [p.value for p in points] == pytest.approx([np.mean(pulls > p.step) for p in points])
    assert results.summary.groupby("delta")["pulls"].mean().is_monotonic_decreasing
    with browser_page() as page:
        page.goto((tmp_path / "out/report.html").as_uri())
        assert "share of runs still going" in page.text_content("#curves")
        assert "NaN" not in page.inner_html("#curves")
        assert "--goal best-arm --threshold heuristic" in page.inner_text("#command")
    assert "its epsilon is 0.0" in command(*words, 20, "--epsilon", 0.1)[2]
    assert Path("out/sweep.png").exists()


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("name", ["TwoArm", "BernoulliPrior", "Parametric", "Data", "Linear"])
@needs_rl
def test_the_wrapper_passes_both_checkers(name):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    for check in (check_env, check_for_sb3):
        check(NameBestArm(make(f"Bandit-{name}-v0")))


def test_the_wrappers_game():
    env = NameBestArm(LastStep(make("Bandit-Bernoulli-v0", means=[0.2, 0.9], horizon=2)), cost=0.25)
    for actions, reward, counts in [
        ([0, 3], 0.75, (1, False, 0, False)),
        ([2], 0, (0, True, 0.7, False)),
        ([0, 0, 3], 0.5, (2, False, 0, False)),
        ([0, 0, 1], -0.5, (2, False, 0, True)),
    ]:
        env.reset(seed=0)
        _, rewards, ends, _, infos = zip(*map(env.step, actions), strict=True)
        assert (sum(rewards), ends.index(True) + 1) == (reward, len(actions))
        assert tuple(infos[-1].values()) == pytest.approx(counts)
    with pytest.raises(InputError, match="single best arm"):
        NameBestArm(make("Bandit-Experts-v0"))
