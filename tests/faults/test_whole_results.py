"""A table has all its runs, a race is known by its values, and users' files are left alone."""

import re
import threading
import warnings
from collections import OrderedDict, defaultdict, deque
from functools import partial, singledispatch
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import race, write
from threadpoolctl import threadpool_info, threadpool_limits

import bandit_gym
from bandit_gym import AgentError, InputError
from bandit_gym.race.execute.scheduler import Scheduler
from bandit_gym.race.plan.identity import code_hash
from bandit_gym.race.store.manifest import plain


class Holder:
    def __init__(self, held=None):
        self.held = held

    def reset(self, problem, rng): ...
    def act(self, observation):
        return 0

    def update(self, observation, action, reward, next_observation): ...


def small(agents, **settings):
    return race(
        "Bandit-TwoArm-v0", agents, **{"horizon": 4, "runs": 2, "compile": False} | settings
    )


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "GeneratorExit"])
def test_an_agent_that_raises_anything_in_a_worker_has_no_row(error):
    source = Path("mine.py").read_text()
    write(Path("mine.py"), source.replace("1 / 0", f"exec('raise {error}')"))
    with pytest.raises(AgentError, match=error) as caught:
        small(["random", "mine.py:Unlucky('raise')"], runs=750, jobs=2)
    assert set(caught.value.results.runs["agent"]) == {"random"}


def test_a_lost_batch_gives_no_table(monkeypatch):
    keep = Scheduler.keep
    monkeypatch.setattr(
        Scheduler, "keep", lambda self, job, got: job.bundle[0].start or keep(self, job, got)
    )
    with pytest.raises(RuntimeError, match="random has 250 of its 300 runs"):
        small(["random"], runs=300)


class Tagged(list):
    def __init__(self, tag):
        self.tag = tag


def with_attribute(value):
    def function(): ...

    function.rate = value
    return function


@pytest.mark.parametrize(
    "holding",
    [
        lambda value: deque([value]),
        lambda value: OrderedDict(a=value),
        lambda value: defaultdict(partial(int, value)),
        lambda value: re.compile(str(value)),
        lambda value: np.ma.array([5, 5], mask=[value, 1 - value], fill_value=5),
        lambda value: pd.Series([value]),
        lambda value: singledispatch([int, float][value]),
        Tagged,
        with_attribute,
    ],
)
def test_an_argument_is_known_by_its_value(holding):
    hashes = [code_hash(Holder(holding(value))) for value in (0, 0, 1)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_changed_deque_is_another_race():
    small([Holder(deque([0]))], out="out")
    with pytest.raises(InputError, match="have changed since"):
        small([Holder(deque([1]))], out="out")


def test_an_argument_that_hides_its_value_is_never_known_again():
    agent = Holder(memoryview(b"1"))
    assert code_hash(agent) != code_hash(agent)


def test_large_arguments_keep_the_names_that_format_1_gave_them():
    assert plain([np.arange(10_001.0), pd.DataFrame([[0.5, 1]])]) == [
        "<array adefd6410625ec59>",
        "<DataFrame 299241b44e8d712e>",
    ]


def test_settings_that_would_share_a_name_are_refused():
    holder = f"{write(Path('holder.py'), Path('mine.py').read_text())}:Unlucky"
    with pytest.raises(InputError, match="would both be named"):
        small([holder], sweep={"Unlucky.mishap": [1, "1"]})


def test_a_table_cut_at_any_line_or_without_a_column_is_named():
    small(["etc", "ucb", Holder()], sweep={"etc.m": [1, 2], "ucb.sigma": [1, 2]}, out="out")
    for name in ("summary", "runs", "curves", "progress", "arms", "winners"):
        path = Path(f"out/{name}.csv")
        whole = path.read_bytes()
        lines = whole.splitlines(keepends=True)
        narrow = [line.rpartition(b",")[0] + b"\r\n" for line in lines]
        for kept in [*(lines[:count] for count in range(len(lines))), narrow]:
            path.write_bytes(b"".join(kept))
            with pytest.raises(InputError, match=f"^out/{name}.csv"):
                bandit_gym.load("out")
        path.write_bytes(whole)


def test_numbers_are_read_back_to_the_last_bit():
    results = small(["random"], runs=200, out="out")
    assert bandit_gym.load("out").runs.equals(results.runs)


def test_only_our_own_files_are_deleted():
    small(["ucb"], out="out")
    Path("out/notes").mkdir()
    draft = f".{'0' * 16}.partial"
    names = [".notes.partial", f"notes/{draft}", "sweep.png", "winners.csv", "record.npz"]
    for name in [*names, draft]:
        Path("out", name).write_text("mine")
    small(["ucb"], runs=3, out="out")
    assert [Path("out", name).read_text() for name in names] == ["mine"] * 5
    assert not Path("out", draft).exists()
    assert bandit_gym.load("out").winners is None


@pytest.mark.parametrize("name", [".lock", "sweep.png"])
def test_a_file_that_a_race_would_replace_refuses_it(name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    with pytest.raises(InputError, match=f"already has a {name} of its own"):
        small(["etc"], sweep={"etc.m": [1, 2]}, out="out")
    assert Path("out", name).read_text() == "mine"


def test_an_agent_that_cannot_be_copied_gets_a_message():
    with pytest.raises(InputError, match=r"own copy of Holder.*lock.*in reset"):
        small([Holder(threading.Lock())])


class Counts(Holder):
    def act(self, observation):
        return int(max(pool["num_threads"] for pool in threadpool_info()) > 1)


def test_one_job_plays_on_one_thread_and_gives_the_others_back():
    with threadpool_limits(2):
        assert small([Counts()], runs=1).summary["best_arm_share"][0] == 1
        assert Counts().act(None) == 1


class Noisy(Holder):
    def update(self, observation, action, reward, next_observation):
        warnings.warn(f"got {reward}", stacklevel=1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_thousand_warnings_are_summarised(jobs):
    with pytest.warns(UserWarning, match="got|Noisy gave 2,000 different warnings") as caught:
        small([Noisy()], runs=500, jobs=jobs)
    assert [str(each.message)[:3] for each in caught] == ["got"] * 5 + ["Noi"]


def test_lazy_annotations_are_no_part_of_an_agent():
    class Annotated(Holder): ...

    before = code_hash(Annotated())
    Annotated.__annotate_func__ = lambda format: {"made": before}
    assert code_hash(Annotated()) == before
