"""State outside the instance gives the plain Python result for every `jobs`, or a reason."""

import random
import sys

import numpy as np
import pytest
from engine.agent_files import agent_file, pulls
from support import needs_rl, race, write

import bandit_gym
from bandit_gym import AgentError, CompileWarning, compiled
from bandit_gym.agents import UCB1
from bandit_gym.engine.outside_state import GlobalGenerators

pytestmark = pytest.mark.filterwarnings("ignore:.*which is put back after each run")

DRAW = "int(rng.integers(problem.n_arms))"
SET_BY_RESET = {
    "the global ARM": {"prelude": "ARM = 0", "reset": f"global ARM; ARM = {DRAW}", "act": "ARM"},
    "the global ARMS": {
        "prelude": "ARMS = (np.zeros(1, int),)\ndef first(): return ARMS[0][0]",
        "reset": f"ARMS[0][0] = {DRAW}",
        "act": "first()",
    },
    "Config.arm": {
        "prelude": "class Config: ...",
        "reset": f"Config.arm = {DRAW}",
        "act": "Config.arm",
    },
    "helper.ARM": {
        "prelude": "import helper",
        "reset": f"helper.ARM = {DRAW}",
        "act": "helper.ARM",
    },
    "the closure variable k": {
        "prelude": """
            def make(k=0):
                def put(value):
                    nonlocal k
                    k = value
                return put, lambda: k
            put, get = make()
        """,
        "reset": f"put({DRAW})",
        "act": "get()",
    },
}


@pytest.mark.parametrize(
    ("place", "jobs"), [*((place, 1) for place in SET_BY_RESET), ("the global ARM", 2)]
)
def test_what_reset_sets_outside_is_not_frozen(tmp_path, place, jobs):
    write(tmp_path / "helper.py", "ARM = 0")
    agent = agent_file(tmp_path, **SET_BY_RESET[place])
    with pytest.warns(CompileWarning, match=f"It reads {place}, which changes") as caught:
        played = pulls(agent, runs=300, jobs=jobs)
    assert (played, [each.category for each in caught].count(CompileWarning)) == (
        pulls(agent, runs=300, compile=False),
        1,
    )
    assert len(np.unique(played)) == 10


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_global_that_changes_only_in_a_later_batch_is_not_frozen(tmp_path, jobs):
    rare = np.random.default_rng(bandit_gym.run_seeds(0, 1200)[1]).random()
    parts = {"prelude": "ARM = 0", "reset": f"global ARM; ARM = int(rng.random() == {rare})"}
    with pytest.warns(CompileWarning, match="the global ARM"):
        played = pulls(agent_file(tmp_path, act="ARM", **parts), runs=1250, jobs=jobs)
    assert np.flatnonzero(np.sum(played, axis=1)).tolist() == [1200]


def test_a_field_that_is_another_name_for_a_global_is_not_frozen(tmp_path):
    parts = {"prelude": "ARM = np.zeros(1, int)", "reset": "self.arm = ARM; ARM[0] = 0"}
    agent = agent_file(tmp_path, act="ARM[0]", update="self.arm[0] = self.t", **parts)
    with pytest.warns(CompileWarning, match="the global ARM"):
        assert pulls(agent) == [[0, 1, 2, 3, 4, 5]] * 2


@pytest.mark.parametrize(
    "parts",
    [
        {"prelude": "N = 0", "reset": "global N; N = problem.n_arms", "act": "self.t % N"},
        {"prelude": "LOG = []", "reset": "LOG.append(problem)", "act": "self.t"},
        {"prelude": "BIG = np.zeros(10**6, int)", "reset": f"BIG[0] = {DRAW}", "act": "BIG[0]"},
    ],
)
def test_outside_state_that_does_no_harm_still_compiles(tmp_path, parts):
    agent = agent_file(tmp_path, **parts)
    assert pulls(agent, runs=9) == pulls(agent, runs=9, compile=False)


def test_a_method_that_reset_replaces_in_some_runs_is_not_frozen(tmp_path):
    agent = agent_file(tmp_path, reset="if rng.random() < 0.1: self.act = lambda observation: 3")
    with pytest.warns(CompileWarning):
        played = pulls(agent, runs=40)
    assert (played, np.max(played)) == (pulls(agent, runs=40, compile=False), 3)


LEARNS_ACROSS_RUNS = {
    "prelude": "class Base:\n seen = np.zeros(10)",
    "base": "Base",
    "act": "np.argmin(self.seen)",
    "update": "self.seen[action] += 1",
}


# Each counts pulls outside its object, and changes its arm only after the ninth of all.
COUNTS = {
    "Base.seen": {
        "prelude": "class Base:\n seen = np.zeros(1)",
        "base": "Base",
        "act": "int(self.seen[0] > 9)",
        "update": "self.seen[0] += 1",
    },
    "Mine.n": {
        "act": "int(getattr(Mine, 'n', 0) > 9)",
        "update": "Mine.n = vars(Mine).get('n', 0) + 1",
    },
    "the global N": {"prelude": "N = 0", "act": "int(N > 9)", "update": "global N; N += 1"},
    "a default argument of count": {
        "prelude": "def count(seen=[]): seen.append(0); return len(seen)",
        "act": "int(count() > 10)",
    },
    "the closure variable seen": {
        "prelude": "count = (lambda seen: lambda: seen.append(0) or len(seen))([])",
        "act": "int(count() > 10)",
    },
    "tally.N": {
        "prelude": "def count(): import tally; tally.N += 1; return tally.N",
        "act": "int(count() > 10)",
    },
}


@pytest.mark.parametrize(
    ("place", "settings"),
    [
        *((place, {"compile": False}) for place in COUNTS),
        ("Base.seen", {}),
        ("Base.seen", {"jobs": 2}),
        ("tally.N", {"jobs": 2, "compile": False}),
    ],
)
@pytest.mark.filterwarnings("ignore::bandit_gym.CompileWarning")
def test_no_run_sees_what_another_left(tmp_path, monkeypatch, place, settings):
    monkeypatch.syspath_prepend(write(tmp_path / "tally.py", "N = 0").parent)
    with pytest.warns(UserWarning, match=f"x changes {place}, which is put back"):
        assert not np.any(pulls(agent_file(tmp_path, **COUNTS[place]), runs=300, **settings))
    sys.modules.pop("tally", None)


def test_a_race_leaves_the_class_as_it_was_for_the_next():
    class Counts(UCB1):
        runs = 0

        def reset(self, problem, rng):
            super().reset(problem, rng)
            Counts.runs += 1

        def act(self, observation):
            return Counts.runs

    for _ in range(2):
        assert pulls(Counts(), horizon=1) == [[1], [1]]


@pytest.mark.parametrize(
    ("prelude", "act"),
    [
        ("import itertools; HELD = itertools.count()", "next(HELD) % 2"),
        ("import pandas; HELD = pandas.DataFrame([[0]])", "HELD.insert(0, len(HELD.T), 1) or 0"),
    ],
)
def test_what_cannot_be_put_back_is_refused(tmp_path, prelude, act):
    with pytest.raises(AgentError, match=r"change the global HELD.*number of jobs"):
        pulls(agent_file(tmp_path, prelude=prelude, act=act), compile=False)


def test_a_librarys_objects_may_be_read(tmp_path):
    prelude = (
        "import pandas; from scipy.stats import norm; T = pandas.DataFrame({'a': [1], 'b': 'x'})"
    )
    agent = agent_file(tmp_path, prelude=prelude, act="T.a[0] + int(norm.ppf(0.5))")
    assert np.all(pulls(agent, compile=False))


TASK = """
    import numpy as np
    import bandit_gym
    PAY = 0.0

    @bandit_gym.compiled
    class Task:
        problem, spent = bandit_gym.Problem(n_arms=2, horizon=5), np.zeros(1)
        def reset(self, rng):
            global PAY
            self.means, PAY = np.zeros(2), rng.random()
        def pull(self, arm):
            self.spent[0] += 1
            return {reward}
"""


def test_a_task_is_held_to_the_same(tmp_path):
    def rewards(reward, **settings):
        task = write(tmp_path / "task.py", TASK.format(reward=reward))
        return list(race(f"{task}:Task", ["random"], runs=5, **settings).runs["total_reward"])

    with pytest.warns(CompileWarning, match="the global PAY"):
        assert rewards("PAY") == rewards("PAY", compile=False)
    assert rewards("self.spent[0]", compile=False) == [1 + 2 + 3 + 4 + 5] * 5


def test_a_log_has_each_pull_once():
    log = []

    class Logger(UCB1):
        def update(self, observation, action, reward, next_observation):
            log.append(action)
            super().update(observation, action, reward, next_observation)

    assert np.ravel(pulls(Logger(), runs=3)).tolist() == log


@pytest.mark.parametrize(
    ("prelude", "draw"),
    [
        pytest.param("import torch", "int(torch.randint(3, ()))", marks=needs_rl),
        ("import random", "random.randrange(2) + np.random.randint(2)"),
        ("RNG = np.random.default_rng()", "RNG.integers(3)"),
    ],
)
def test_a_generator_that_runs_share_is_seeded_for_each(tmp_path, prelude, draw):
    agent, before = agent_file(tmp_path, prelude=prelude, act=draw), GlobalGenerators()
    first, again, other = (pulls(agent, compile=False, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert first[0] != first[1]
    assert not before.were_used()
    assert "randomness" in [each.topic for each in bandit_gym.check(agent, compile=False).faults]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_learner_may_seed_the_global_generators_from_its_rng():
    class Seeded:
        def learn(self, env, problem, rng):
            random.seed(int(rng.integers(2**32)))
            while True:
                env.step(random.randrange(problem.n_arms))

    assert pulls(Seeded()) == pulls(Seeded())  # and with no warning
    findings = {each.topic: each.status for each in bandit_gym.check(Seeded()).findings}
    assert findings["randomness"] == "ok"


def test_check_names_the_state(tmp_path):
    findings = bandit_gym.check(agent_file(tmp_path, **SET_BY_RESET["the global ARM"])).warnings
    assert "It reads the global ARM" in findings[-1].message
    greedy = LEARNS_ACROSS_RUNS | {
        "act": "np.argmax(self.seen[: len(self.totals)])",
        "update": "self.seen[action] += 0.1 * (reward - 1)",
    }
    faults = bandit_gym.check(agent_file(tmp_path, **greedy), compile=False).faults
    assert "All runs share Base.seen" in {each.topic: each.message for each in faults}["state"]


def test_what_a_subclass_repeats_of_its_base_reaches_the_workers():
    @compiled
    class Mine(UCB1):
        regret_bound = UCB1.regret_bound

        def level(self, t):
            return np.log(t)

    one, two = (race("Bandit-TwoArm-v0", [Mine()], runs=3, jobs=jobs).summary for jobs in (1, 2))
    assert one.drop(columns="seconds").equals(two.drop(columns="seconds"))
    assert two["bound"].notna().all()
