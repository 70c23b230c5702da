"""A race claims nothing that its table does not show, wherever its results appear."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from rich.console import Console
from support import make, race

import bandit_gym
from bandit_gym import DataWarning, InputError
from bandit_gym.report.terminal import ranking
from bandit_gym.tasks.resampled import Data

TABLES = Path(__file__).with_name("tables")
CLAIMS = re.compile(r"table shows a gain|is ahead|Best setting|textbf|Most pulled|isBehind\": true")
SWEEP = {"etc.m": [2, 200]}
EXTREME = pd.DataFrame({"arm": ["a", "b"], "trials": 500, "churned": [50, 250]})


def play(data, arguments=(), **settings):
    table = {"data": TABLES / data if isinstance(data, str) else data, **dict(arguments)}
    usual = {"env_kwargs": table, "runs": 200, "horizon": 2000}
    return race("Bandit-Data-v0", ["thompson", "etc"], **usual | settings)


def everything_shown(folder):
    results, console = bandit_gym.load(folder), Console(width=300)
    with console.capture() as terminal:
        console.print(ranking(results, console.width))
    drawn = " ".join(text.get_text() for text in results.plot().findobj(Text))
    pyplot.close("all")
    page, notebook = (folder / "report.html").read_text(), results._repr_html_()
    texts = terminal.get(), page, notebook, results.to_latex(), repr(results), drawn
    return [" ".join(text.split()) for text in texts]


def claims(folder):
    """The kinds of claim in the texts and the stored tables."""
    results = bandit_gym.load(folder)
    found = {each for text in everything_shown(folder) for each in CLAIMS.findall(text)}
    stored = pd.read_csv(folder / "standings.csv")
    tables = {
        "gain_low": "gain" in results.summary and (results.summary["gain_low"] > 0).any(),
        "standings": stored["distinguishable"].any() or stored["margin"].notna().any(),
        "winners": results.winners is not None,
    }
    return found | {name for name, is_claimed in tables.items() if is_claimed}


@pytest.mark.parametrize("sweep", [None, SWEEP])
def test_equal_arms_show_no_gain_and_no_leader(sweep, tmp_path):
    results = play("equal_arms.csv", sweep=sweep, out=tmp_path, horizon=None, runs=400)
    assert (claims(tmp_path), results.doubts) == (set(), ())
    assert "This table does not show a gain" in everything_shown(tmp_path)[0]


@pytest.mark.parametrize(
    ("sweep", "also"), [(None, {"textbf", "Most pulled"}), (SWEEP, {"Best setting", "winners"})]
)
def test_a_real_gap_shows_its_gain(sweep, also, tmp_path):
    play(EXTREME, {"successes": "churned", "better": "lower"}, sweep=sweep, out=tmp_path)
    assert claims(tmp_path) >= {"table shows a gain", "is ahead", "gain_low", "standings", *also}


@pytest.mark.parametrize(
    ("means", "settings"),
    [
        ("shrunk", {}),
        ("observed", {}),
        ("shrunk", {"sweep": SWEEP}),
        ("shrunk", {"goal": "best-arm", "horizon": 12, "runs": 20, "compile": False}),
    ],
)
def test_a_doubt_withholds_every_verdict(means, settings, tmp_path):
    with pytest.warns(DataWarning, match="better="):
        results = play(EXTREME, {"successes": "churned", "means": means}, out=tmp_path, **settings)
    assert claims(tmp_path) == set()
    assert ["better=" in each for each in results.doubts] == [True]
    assert bandit_gym.load(tmp_path).doubts == results.doubts
    assert all("names no gain and no winner" in text for text in everything_shown(tmp_path))
    assert results.runs.filter(like="gain").isna().all(axis=None)
    assert "chance_equal" not in (tmp_path / "experiment.json").read_text()


def test_an_env_that_is_made_keeps_its_doubts():
    env = make("Bandit-Data-v0", data=EXTREME, successes="churned", horizon=5)
    assert race(env, ["ucb"], runs=2).doubts == env.unwrapped.task.doubts != ()


def test_lower_churn_is_sought_and_worded_as_a_drop():
    results = play("churn.csv", {"successes": "churned", "better": "lower"}, horizon=None)
    arms = results.arms[results.arms["agent"] == "thompson"]
    assert arms["name"][arms["pulls"].idxmax()] == "control"
    assert re.search(r"shows a gain.*\n.*the drop in 'churned' is 1\d\d ", repr(results))
    assert "The test itself had 1,200 in" in repr(results)


def test_a_plan_settles_an_uneven_split():
    with pytest.warns(DataWarning, match="plan"):
        assert Data(TABLES / "uneven_totals.csv").doubts
    task = Data(TABLES / "uneven_totals.csv", plan=[5, 4])
    assert (task.doubts, task.may_be_equal) == ((), False)


@pytest.mark.parametrize(
    ("name", "ignoring"), [("shops.csv", {"user": False}), ("ramped_split.csv", {"day": False})]
)
def test_users_and_days_count_in_the_model(name, ignoring):
    assert Data(TABLES / name).may_be_equal
    assert not Data(TABLES / name, **ignoring).may_be_equal


def test_the_same_totals_from_other_users_are_another_race(tmp_path):
    shops = pd.read_csv(TABLES / "shops.csv")
    play(shops, runs=2, horizon=4, compile=False, out=tmp_path)
    with pytest.raises(InputError, match="its table had other contents"):
        play(shops.drop(columns="shop"), runs=3, horizon=4, compile=False, out=tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["rates", "ratings", "revenue"])
@pytest.mark.parametrize("n_arms", [2, 10, 80])
def test_at_most_5_percent_of_tables_of_equal_arms_get_a_verdict(n_arms, kind):
    rng, rows, verdicts = np.random.default_rng(0), 8000, 0
    for _ in range(300):
        rewards = rng.integers(1, 6, rows) if kind == "ratings" else 1 * (rng.random(rows) < 0.05)
        rewards = rewards * rng.lognormal(size=rows) if kind == "revenue" else rewards
        task = Data(pd.DataFrame({"arm": np.arange(rows) % n_arms, "reward": rewards}))
        verdicts += not task.may_be_equal
    assert verdicts <= 15
