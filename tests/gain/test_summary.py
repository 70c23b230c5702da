"""The gain in the tables, the terminal, the plot and the page."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from rich.console import Console
from support import AB_TABLE, browser_page, make, race

import bandit_gym
from bandit_gym import DataWarning, InputError
from bandit_gym.race.plan.race import plan_race
from bandit_gym.race.results.tables import interval_over_runs
from bandit_gym.report.lead import lead_in_words
from bandit_gym.report.terminal import ranking
from bandit_gym.report.text import to_same_place

UNIT = "[/b] $x_$ <img src=x>"
EQUAL = pd.DataFrame({"arm": ["a", "b"], "trials": [1000, 1000], UNIT: [40, 50]})
SHOWS = "This table shows a gain over the test's own split."
SHOWS_NONE = "This table does not show a gain over the test's own split."
CHANCE = "The chance that all arms are equal is 21.5%, from a prior of 10%."


def shrunk_race(data, agents=("greedy", "random"), reading=None, **settings):
    kwargs = {"data": data, "means": "shrunk", **(reading or {})}
    usual = {"env_kwargs": kwargs, "horizon": 12, "runs": 400, "compile": False}
    return race("Bandit-Data-v0", agents, **usual | settings)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("gain")
    with warnings.catch_warnings(action="error", category=DataWarning):
        shrunk_race(EQUAL, reading={"successes": UNIT}, out=out)
    return out


@pytest.fixture
def results(folder):
    return bandit_gym.load(folder)


def with_gains(results, *gains):
    """The results, with other gains for the runs of the agents in order of rank."""
    agents = results.summary["agent"]
    runs = pd.DataFrame({"agent": agents.repeat(list(map(len, gains))), "gain": np.hstack(gains)})
    low, high = np.transpose([np.quantile(each, [0.025, 0.975]) for each in gains])
    summary = results.summary.assign(
        runs=list(map(len, gains)), gain=list(map(np.mean, gains)), gain_low=low, gain_high=high
    )
    listed = [each | {"may_be_equal": False} for each in results.experiment["agents"]]
    return replace(
        results, runs=runs, summary=summary, experiment=results.experiment | {"agents": listed}
    )


def behind_in(count, runs=1000):
    return np.where(np.arange(runs) < count, 0.0, 5.0)


def test_the_summary_has_the_mean_and_the_quantiles_over_runs(results):
    assert list(results.summary)[-4:] == ["seconds", "gain", "gain_low", "gain_high"]
    for row in results.summary.to_dict("records"):
        gains = results.runs["gain"][results.runs["agent"] == row["agent"]]
        expected = gains.mean(), *np.quantile(gains, [0.025, 0.975], method="weibull")
        assert (row["gain"], row["gain_low"], row["gain_high"]) == pytest.approx(expected)
    assert results.about(results.lead)["chance_equal"] == pytest.approx(0.2146, abs=5e-5)


def test_equal_worlds_gain_exactly_nothing(results):
    is_equal = results.runs.groupby("run")["cumulative_regret"].transform("max") == 0
    assert is_equal.sum() > 100
    assert (results.runs["gain"][is_equal] == 0).all()


@pytest.mark.parametrize("width", [60, 200])
def test_the_terminal_leads_with_the_gain_after_load(results, width):
    console = Console(width=width)
    with console.capture() as captured:
        console.print(ranking(results, width))
    text = " ".join(captured.get().split())
    parts = [SHOWS_NONE, f"the gain in '{UNIT}' is", "earned 90 in 2,000", CHANCE, "regret ± 95%"]
    assert sorted(parts, key=text.index) == parts
    assert text.index("gain (95% interval)") < text.index("regret ± 95%")


def test_printed_results_lead_with_the_verdict(results):
    assert repr(results).splitlines()[1].startswith("This table ")
    assert results._repr_html_().index("This table ") < results._repr_html_().index("<table")


def test_the_page_leads_with_the_gain(folder, results):
    with browser_page() as page:
        page.goto((folder / "report.html").as_uri())
        assert page.locator("#lead p").all_text_contents() == lead_in_words(results)
        assert page.locator("#intervals circle").count() == 2
        assert UNIT in page.text_content("#intervals")
        assert "NaN" not in page.inner_html("#intervals")


def test_the_plot_draws_the_quantiles(results):
    results.plot(axes := Figure().subplots(), measure="gain")
    drawn = [lines.get_segments()[0][:, 0] for lines in axes.collections]
    np.testing.assert_allclose(drawn, results.summary[["gain_low", "gain_high"]])
    assert axes.get_title("left").endswith(SHOWS_NONE)


@pytest.mark.parametrize(
    ("gains", "verdict", "named", "also"),
    [
        ((behind_in(0), behind_in(500)), SHOWS, 0, "ahead in 1,000 of 1,000 runs."),
        ((behind_in(0, 40), behind_in(0, 8)), SHOWS, 0, "ahead in 40 of 40 runs."),
        ((np.arange(1, 41), behind_in(0, 8)), SHOWS, 0, "a close call"),
        ((behind_in(20), behind_in(500)), SHOWS, 0, "a close call"),
        ((behind_in(30), behind_in(500)), SHOWS_NONE, 0, "a close call"),
        ((behind_in(100), behind_in(0)), SHOWS, 1, "ranks higher, but its interval reaches 0"),
        ((behind_in(100), behind_in(20)), SHOWS_NONE, 0, "above 0, by a close call"),
        ((behind_in(0, 8), behind_in(100)), SHOWS_NONE, 1, "ahead in 900 of 1,000 runs."),
        ((behind_in(0, 39), behind_in(0, 8)), "These runs are too few", 0, CHANCE),
    ],
)
def test_the_verdict(results, gains, verdict, named, also):
    lines = lead_in_words(with_gains(results, *gains))
    assert lines[0].startswith(verdict)
    assert lines[1].startswith(f"With {results.summary['agent'][named]},")
    assert also in " ".join(lines)
    assert ("close call" in " ".join(lines)) == ("close call" in also)


def test_a_small_end_of_an_interval_keeps_its_sign():
    assert to_same_place([1234.5, 0.004, -0.0, np.nan]) == ["1,234", "0.004", "0", ""]


def test_a_large_table_gets_the_runs_that_an_interval_needs():
    def runs(means):
        kwargs = {"data": AB_TABLE, "means": means, "horizon": 10**6, "plan": [2, 2, 1]}
        return plan_race("Bandit-Data-v0", ["etc"], env_kwargs=kwargs).settings.runs

    assert (runs("observed"), runs("shrunk")) == (20, 40)


@pytest.mark.filterwarnings("ignore:the best arms tie")
def test_runs_that_may_tie_count_at_their_cap_in_the_default_runs():
    table = {"data": EQUAL.assign(sales=[100, 135]), "successes": "sales"}
    goal = {"env_kwargs": table, "goal": "best-arm", "delta": 0.1}
    tied, apart = (plan_race("Bandit-Data-v0", ["top-two"], epsilon=e, **goal) for e in (0, 1e-6))
    assert tied.settings.runs < apart.settings.runs


def test_too_few_runs_have_no_interval():
    summary = shrunk_race(EQUAL, reading={"successes": UNIT}, runs=39).summary
    assert summary[["gain_low", "gain_high"]].isna().all(axis=None)


def test_the_interval_holds_0_where_arms_may_be_equal_even_if_no_run_does(results):
    task = make("Bandit-Data-v0", data=EQUAL, successes=UNIT).unwrapped.task
    assert interval_over_runs(results.lead, np.full(40, 5.0), task) == (0, 5)


def test_the_interval_of_few_runs_holds_95_percent_of_later_runs(results):
    rng, task = np.random.default_rng(0), make("Bandit-TwoArm-v0").unwrapped.task
    samples = rng.random((2000, results.lead.least_runs))
    held = [np.ptp(interval_over_runs(results.lead, each, task)) for each in samples]
    assert np.mean(held) == pytest.approx(0.95, abs=0.003)


def test_each_task_of_a_sweep_has_its_own_unit_and_chance(tmp_path):
    data, sweep = EQUAL.assign(sales=[10, 200]), {"env.successes": [UNIT, "sales"]}
    sweep |= {"etc.m": [1, 2]}
    shrunk_race(data, ["etc"], sweep=sweep, runs=1, out=tmp_path)
    results = bandit_gym.load(tmp_path)
    first, second = " ".join(repr(results).split()).split("Bandit-Data-v0")[1:]
    assert CHANCE in first
    assert "gain in 'sales'" in second
    assert "equal is below 0.1%" in second
    assert "unit" not in results.about(results.lead)
    assert results.summary["gain_low"].isna().all()


def test_an_env_that_is_made_keeps_its_gain():
    env = make("Bandit-Data-v0", plan=[2, 2, 1], horizon=12)
    lines = lead_in_words(race(env, ["greedy"], runs=2))
    assert "gain in 'conversions'" in lines[1]


def test_each_lead_of_a_sweep_names_its_feedback():
    results = shrunk_race(AB_TABLE, ["etc"], sweep={"update_every": [1, 4]}, runs=2)
    titles = [line for line in repr(results).splitlines() if line.startswith("Bandit")]
    assert ["updates every 4" in title for title in titles] == [False, True]


def test_a_summary_that_lost_its_interval_is_refused(results, tmp_path, folder):
    for path in folder.glob("*.*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    results.summary.drop(columns="gain_low").to_csv(tmp_path / "summary.csv", index=False)
    with pytest.raises(InputError, match=r"summary\.csv lacks"):
        bandit_gym.load(tmp_path)
