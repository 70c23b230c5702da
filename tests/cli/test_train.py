import os
import pty
import subprocess
import sys

import pytest
from support import AB_TABLE, ENV_IDS, ROOT, needs_rl, python, write

import bandit_gym
from bandit_gym.catalog import registered
from bandit_gym.race.plan.race import plan_race

FRAGILE = """
    class Fragile:
        def reset(self, problem, rng):
            self.t = 0
        def act(self, observation):
            return 0
        def update(self, observation, action, reward, next_observation):
            self.t += 1
            1 / (7 - self.t)
"""


@needs_rl
def test_a_race_on_a_users_table_writes_everything_under_runs(command, tmp_path):
    AB_TABLE.assign(variant=["old", "[/bold] new", "x"]).to_csv(tmp_path / "ab.csv", index=False)
    words = "train --data ab.csv --agents ucb ppo --runs 10 --rl-runs 2 --horizon 2e2 --jobs 1"
    status, printed, _ = command(*words.split(), "--env-kwargs", "plan=[2,2,1]")
    (out,) = (tmp_path / "runs").iterdir()
    assert status == 0
    for text in ("conversions", "[/bold] new", "±", "had fewer runs", "tensorboard --logdir"):
        assert text in printed
    assert dict(bandit_gym.load(out).summary[["agent", "runs"]].values) == {"ucb": 10, "ppo": 2}
    assert (out / "regret.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--agents tompson", "did you mean 'thompson'?"),
        ("--env Bandit-Bernouli-v0", "did you mean 'Bandit-Bernoulli-v0'?"),
        ("--env twoarm", "did you mean 'Bandit-TwoArm-v0'?"),
        ("--env-kwargs gapp=1", "did you mean 'gap'?"),
        ("--env-kwargs gap", "NAME=VALUE"),
        ("--env-kwargs task=x", "no argument 'task'"),
        ("--agents etc(n=5)", "no argument 'n'"),
        pytest.param(
            "--agents ppo(learning_rat=1)", "did you mean 'learning_rate'?", marks=needs_rl
        ),
        ("--horizont 5", "did you mean '--horizon'?"),
        ("--env Bandit-Bernoulli-v0 --env-kwargs means=[]", "not empty"),
        ("--env Bandit-Gaussian-v0 --env-kwargs means=[0,nan]", "nan"),
        ("--env Bandit-Bernoulli-v0 --env-kwargs means=[0.5,1.5]", "at most 1; got 1.5"),
        ("--horizon 0", "horizon must be"),
        ("--runs many", "--runs"),
        ("--jobs 0", "jobs must be"),
        ("--agents ucb exp3", "exp3 needs bounded rewards"),
        ("--agents ucb ucb", "two agents have the label"),
        ("--data over.csv", "11"),
        ("--data absent.csv", "absent.csv"),
        ("--env Bandit-Data-v0", "--data"),
        ("--agents ucb --out over.csv", "is a file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, tmp_path, words, message):
    (tmp_path / "over.csv").write_text("variant,visitors,conversions\na,10,11\nb,10,1\n")
    status, _, errors = command("train", *words.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["over.csv"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_users_fault_shows_their_traceback_and_the_others_finish(command, tmp_path, jobs):
    write(tmp_path / "mine.py", FRAGILE)
    words = f"train --agents mine.py:Fragile ucb --runs 3 --jobs {jobs} --out out"
    status, _, errors = command(*words.split())
    assert status == 1
    assert "mine.py:Fragile failed in run 0, round 7" in errors
    assert "1 / (7 - self.t)" in errors
    assert errors.count('File "') == 1
    assert list(bandit_gym.load("out").summary["agent"]) == ["ucb"]


def test_without_the_rl_extra_the_classics_still_race(tmp_path):
    script = """
        import sys
        sys.modules["stable_baselines3"] = None
        from bandit_gym.cli import main
        sys.exit(main("train --runs 2 --horizon 20 --no-compile".split()))
    """
    printed = python(script, cwd=tmp_path)
    assert printed.count('pip install "stable-baselines3') == 1
    assert "thompson" in printed


def test_train_py_shows_progress_bars_in_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    words = [sys.executable, ROOT / "train.py", "--agents", "ucb", "--runs", "50"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        words, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment
    ) as run:
        os.close(theirs)
        shown = b""
        while b"TensorBoard" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert run.returncode == 0
    assert "━".encode() in shown
    assert b"100%" in shown


def test_printed_results_are_what_the_terminal_shows(command):
    table = ROOT / "tests/gain/tables/uneven_totals.csv"
    words = "train --agents etc greedy --runs 3 --horizon 20 --no-compile --out out --data"
    printed = command(*words.split(), table)[1]
    shown = str(bandit_gym.load("out"))
    assert shown in "\n".join(map(str.rstrip, printed.splitlines()))
    for text in ("Doubt: ", "Ranked by regret", "no agent or setting is named"):
        assert text in shown


def test_list_names_every_env_and_agent(command):
    status, printed, _ = command("list")
    assert status == 0
    assert all(f"  {name}(" in printed for name in [*ENV_IDS, *registered()])
    assert "Agents for arms that change (--agents)\n  d-thompson(" in printed
    assert "bonus = sigma" in command("list", "moss")[1]


def test_a_long_race_at_a_tables_own_horizon_is_estimated_first():
    table = {"data": AB_TABLE.assign(visitors=10**8, conversions=[10**6, 10**7, 10**5])}

    def notes(**settings):
        return plan_race("Bandit-Data-v0", ["ucb"], env_kwargs=table, runs=100, **settings).notes

    assert "30,000,000,000 pulls in all. A rough estimate is 27 minutes" in notes()[0]
    assert notes(horizon=3 * 10**8) == []
    assert plan_race("Bandit-Bernoulli-v0", ["ucb"]).notes == []


def test_help_and_list_load_no_compiler_learner_or_plotter():
    script = """
        import contextlib, sys
        from bandit_gym.cli import main
        with contextlib.suppress(SystemExit):
            main(["--help"])
        main(["list"])
        print({"numba", "torch", "matplotlib"} & sys.modules.keys())
    """
    assert python(script).endswith("set()\n")
