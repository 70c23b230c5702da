"""After kill -9, the same command ends as if nothing had happened."""

import signal
from pathlib import Path

import pytest
from faults.harness import INTO_OUT, RACE, ending, outcome, stamps, wait_for
from support import needs_rl, write

import bandit_gym
from bandit_gym import InputError


def killed_before(pattern):
    """Code that kills its process just as a file is about to take a matching name."""
    return f"""
        from fnmatch import fnmatch
        def watch(event, arguments):
            if event == "os.rename" and fnmatch(str(arguments[1]), {pattern!r}):
                signal.raise_signal(signal.SIGKILL)
        sys.addaudithook(watch)
    """


@pytest.mark.parametrize(
    ("file", "batches"),
    [("experiment.json", 0), ("batches/ucb*/250.npz", 1), ("curves.csv", 6), ("*board/mine*", 6)],
)
def test_a_kill_while_a_file_is_written(launch, recovers, file, batches):
    process = launch(*RACE, *INTO_OUT, after=killed_before(f"out/{file}"))
    assert ending(process)[0] == -signal.SIGKILL
    assert len(stamps("out")) == batches
    recovers()


def test_a_kill_in_mid_batch_takes_the_workers_with_it(launch, recovers):
    process = launch(*RACE, "--jobs", 2, "--out", "out", MISHAP="stall")
    wait_for(process, "stalled-*")
    wait_for(process, "out/batches/*/*.npz")
    process.kill()
    assert ending(process)[0] == -signal.SIGKILL
    recovers()


def test_a_worker_in_an_endless_compiled_loop_goes_too(launch):
    spinner = """
        import pathlib
        import bandit_gym
        @bandit_gym.compiled
        class Spinner:
            def reset(self, problem, rng):
                self.rng, self.played = rng, 0
            def act(self, observation):
                while self.played == 600 and self.rng.random() < 2:
                    pass
                return 0
            def update(self, observation, action, reward, next_observation):
                self.played += 1
                if self.played == 600:
                    self.announce()
            @bandit_gym.between_rounds
            def announce(self):
                pathlib.Path("spinning").touch()
    """
    write(Path("spin.py"), spinner)
    process = launch("train", "--agents", "spin.py:Spinner", "--runs", 1, "--jobs", 2)
    wait_for(process, "spinning")
    process.kill()
    assert ending(process)[0] == -signal.SIGKILL


@needs_rl
def test_a_learner_goes_on_from_its_last_group_of_runs(launch, command):
    words = ["train", "--agents", "a2c", "--horizon", 20, "--runs", 502, "--jobs", 1, "--out"]
    assert ending(launch(*words, "out", after=killed_before("*/500.npz")))[0] == -signal.SIGKILL
    (kept,) = stamps("out").items()
    assert command(*words, "out")[0] == command(*words, "whole")[0] == 0
    assert kept in stamps("out").items()
    assert outcome("out") == outcome("whole")


def test_at_no_moment_of_an_extension_do_old_results_pass_as_new(launch, finished):
    copy_at_every_change = """
        import itertools, shutil
        moments = itertools.count()
        def watch(event, arguments):
            if event in ("os.rename", "os.remove") and str(arguments[0]).startswith("out"):
                shutil.copytree("out", f"moments/{next(moments)}")
        sys.addaudithook(watch)
    """
    batches, seen = stamps("out"), set()
    old_times = {time for _, (_, time) in stamps("out", "**/*").items() - batches.items()}
    assert ending(launch(*RACE, "--runs", 1000, *INTO_OUT, after=copy_at_every_change))[0] == 0
    for moment in Path("moments").iterdir():
        if '"runs": 1000' in (moment / "experiment.json").read_text():
            kept = stamps(moment, "**/*").items() - stamps(moment).items()
            assert not old_times & {time for _, (_, time) in kept}
        if (moment / "summary.csv").exists():
            results = bandit_gym.load(moment)
            seen.add((results.experiment["runs"], len(results.runs)))
        else:
            with pytest.raises(InputError, match=r"has not finished.*command again"):
                bandit_gym.load(moment)
    assert seen == {(750, 1500), (1000, 2000)}


def test_too_many_runs_by_mistake_trap_no_work(launch, finished, recovers):
    process = launch(*RACE, "--runs", 10**6, *INTO_OUT, after=killed_before("*/750.npz"))
    assert ending(process)[0] == -signal.SIGKILL
    recovers()
