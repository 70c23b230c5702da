import re
import shlex

import pandas as pd
import pytest
from support import AB_TABLE, browser_page, race, write

import bandit_gym
from bandit_gym.report.command import needs_of

NAMES = ["</script>", "[/bold]", "$5 off_$", "=1+1", "../x", "<img src=x onerror=alert(1)>"]


def test_the_page_works_offline_with_many_arms_and_awkward_names(tmp_path):
    arms = [*NAMES, *(f"caption {number}" for number in range(3654))]
    table = pd.DataFrame({"arm": arms, "trials": 50, "successes": [50] + [0] * 3659})
    labels = [*NAMES, *(f"agent {number}" for number in range(14))]
    settings = {"env_kwargs": {"data": table}, "horizon": 50, "runs": 3, "compile": False}
    results = race("Bandit-Data-v0", dict.fromkeys(labels, "random"), **settings, out=tmp_path)
    assert "&lt;/script&gt;" in results._repr_html_()
    with browser_page() as page:
        events = []
        for kind in ("pageerror", "dialog", "request"):
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(address := (tmp_path / "report.html").as_uri())
        assert page.locator("#ranking label").all_inner_texts() == labels
        assert page.locator("#curves polyline").count() == 20
        assert page.locator("#arms tr").count() == 31
        page.locator("#ranking input").first.uncheck()
        assert page.locator("#curves polyline").count() == 19
        linear = page.locator("#curves polyline").first.get_attribute("points")
        page.check("#log-y")
        assert page.locator("#curves polyline").first.get_attribute("points") != linear
        for name in NAMES:
            page.fill("#find", name)
            assert page.locator("#arms td").first.inner_text() == name
        assert "NaN" not in page.inner_html("#curves")
        assert events == [address]


def test_the_pages_command_plays_the_same_sweep(command, tmp_path):
    words = (
        "--agents etc --env-kwargs sigma=2 --sweep etc.m=[1,3] horizon=[10,20] --runs 4 --seed 5"
    )
    command("train", *words.split(), "--no-compile", "--out", "first")
    (tmp_path / "first" / "report.html").unlink()
    assert "On fresh seeds" in command("report", "first")[1]
    with browser_page() as page:
        page.goto((tmp_path / "first" / "report.html").as_uri())
        page.select_option("#task", index=1)
        assert "20 pulls" in page.inner_text("h1")
        again = shlex.split(page.inner_text("#command"))
    command(*again[1:], "--jobs", 1, "--out", "second")
    pd.testing.assert_frame_equal(bandit_gym.load("first").runs, bandit_gym.load("second").runs)


NOISY = """
    import warnings

    class Noisy:
        def __init__(self, fails=False):
            self.fails = fails
        def reset(self, problem, rng):
            pass
        def act(self, observation):
            warnings.warn("<b>a warning</b> from a run")
            return 99 if self.fails else 0
        def update(self, observation, action, reward, next_observation):
            pass
"""


def test_what_the_terminal_warns_of_stays_on_the_page(command, tmp_path, monkeypatch):
    monkeypatch.setattr("bandit_gym.race.plan.entry.LONG_SECONDS", 0)
    write(tmp_path / "noisy.py", NOISY)
    rows = "".join(f"ad {number},5,{number % 3}\n" for number in range(20))
    write(tmp_path / "ads.csv", f"arm,trials,successes\n{rows}")
    words = ["train", "--data", "ads.csv", "--env-kwargs", "means=observed", "--runs", 3]
    words += ["--agents", "noisy.py", "random", "--no-compile", "--out", "out"]
    _, printed, errors = command(*words)
    warned = {line.removeprefix("warning: ") for line in errors.splitlines() if "warning: " in line}
    (note,) = (line for line in printed.splitlines() if "rough estimate" in line)
    assert len(warned) == 2
    with browser_page() as page:
        # The second race plays nothing, since the folder has all of its runs.
        for again in [], ["report", "out"], words:
            if again:
                (tmp_path / "out" / "report.html").unlink()
                assert command(*again)[0] == 0
            page.goto((tmp_path / "out" / "report.html").as_uri())
            shown = page.locator("#warnings p").all_inner_texts()
            assert sorted(shown) == sorted(f"Warning: {each}" for each in warned)
            assert note in page.inner_text("#race-notes")
        needs = page.inner_text("#needs")
    assert "the data file ads.csv" in needs
    assert "the Python file noisy.py" in needs


def test_the_page_names_an_agent_that_failed(command, tmp_path):
    write(tmp_path / "noisy.py", NOISY)
    words = ["--agents", "noisy.py(fails=True)", "random", "--runs", 2, "--horizon", 5]
    assert command("train", *words, "--no-compile", "--out", "out")[0] == 1
    page = (tmp_path / "out" / "report.html").read_text()
    assert "noisy.py(fails=True) failed, so these results leave it out." in page
    assert "random failed" not in page


@pytest.mark.parametrize(
    ("changes", "need"),
    [
        ({}, "in place of the name in angle brackets"),
        ({"env_kwargs": {"data": "-"}}, "on standard input"),
        ({"sweep": {"env.data": ["a.csv", "b.csv"]}}, "the data files a.csv, b.csv,"),
        ({"env": "tasks/mine.py:Mine"}, "the Python file tasks/mine.py,"),
    ],
)
def test_the_command_says_what_it_needs(changes, need):
    settings = {"env_kwargs": {"data": AB_TABLE}, "horizon": 3, "runs": 1, "compile": False}
    experiment = race("Bandit-Data-v0", ["random"], **settings).experiment
    assert need in " ".join(needs_of(experiment | changes))


def test_each_sentence_of_the_ranking_in_the_terminal_is_on_the_page(command, tmp_path):
    words = ["--agents", "ucb", "etc", "random", "--runs", 9, "--horizon", 50, "--no-compile"]
    printed = " ".join(command("train", *words, "--out", "out")[1].split())
    sentences = re.findall(r"\b[A-Z][a-z]* [a-z].*?\.(?= )", printed.partition("Most pulled")[0])
    with browser_page() as page:
        page.goto((tmp_path / "out" / "report.html").as_uri())
        shown = " ".join(page.inner_text("body").split())
    assert len(sentences) >= 3
    assert [each for each in sentences if each not in shown] == []
