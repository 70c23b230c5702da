"""A table that contradicts what the ranges assume is corrected for, or gets no verdict."""

import json
import warnings
from pathlib import Path

import ab_worlds as worlds
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import same_color

from bandit_gym import InputError, advise
from bandit_gym.data import read_arms
from bandit_gym.report.palette import GREEN, RED
from bandit_gym.verdicts.evidence import evidence_of

TABLES = Path(__file__).with_name("tables")
pytestmark = pytest.mark.filterwarnings("ignore::bandit_gym.DataWarning")


def table(name):
    return pd.read_csv(TABLES / f"{name}.csv")


def first_look(world, lift=1):
    return next(world(np.random.default_rng(0), lift))[0]


@pytest.mark.parametrize(
    ("name", "arguments", "winner", "doubt"),
    [
        ("churn", {"successes": "churned", "better": "lower"}, "control", None),
        ("churn", {"successes": "churned", "better": "higher"}, "new", None),
        ("uneven_totals", {}, None, "The split is uneven"),
        ("uneven_totals", {"plan": [5, 4]}, "new", None),
        ("followed_advice_totals", {}, None, "export the dates"),
        ("ramped_split", {}, None, None),
        ("ramped_split", {"day": False}, None, "The split is uneven"),
        ("split_cancels", {"cumulative": False, "plan": [1, 1]}, None, "the plan on every day"),
        ("shops", {}, None, None),
        ("shops", {"user": False}, "B", None),
        ("sparse_days", {}, None, None),
        ("two_tests", {"repeats": "add"}, None, "Several tests"),
        ("ragged_totals", {"trials": "cum_users"}, None, None),
    ],
)
def test_small_tables(name, arguments, winner, doubt):
    advice = advise(TABLES / f"{name}.csv", **arguments)
    assert advice.winner == winner
    assert [doubt in each for each in advice.doubts] == [True] * bool(doubt)


def test_refused():
    with pytest.raises(InputError, match="better='lower'"):
        advise(table("churn"), successes="churned")
    with pytest.raises(InputError, match="where="):
        advise(table("two_tests"))
    with pytest.raises(InputError, match="better must be one of"):
        advise(table("churn"), successes="churned", better="less")
    with pytest.raises(InputError, match="another purpose"):
        advise(table("shops"), user="variant")


def test_a_doubt_withholds_the_verdict_everywhere(command):
    path = TABLES / "uneven_totals.csv"
    printed = command("advise", path)[1]
    assert "Doubt: The split is uneven" in printed
    assert not any(word in printed.replace("is better", "") for word in ("wins", "better", "best"))
    with warnings.catch_warnings(action="always"):
        _, printed, errors = command("advise", path, "--json")
    answer = json.loads(printed)
    assert (answer["winner"], answer["doubts"][0] in errors) == (None, True)
    assert [arm["next_share"] for arm in answer["arms"]] == pytest.approx([5 / 9, 4 / 9])
    for plan, is_coloured in ((None, False), ([5, 4], True)):
        figure = advise(path, plan=plan).plot()
        colours = [line.get_color() for line in figure.axes[1].lines]
        assert any(same_color(each, GREEN) for each in colours) == is_coloured
        assert ("uneven" in figure.get_suptitle()) != is_coloured


@pytest.mark.parametrize("name", ["Bounce Rate", "latency_ms", "pageLoadTime", "errors", "CPA"])
def test_names_that_need_a_direction(name):
    shops = table("shops").rename(columns={"revenue": name})
    assert read_arms(shops, reward=name).better is None
    assert read_arms(shops.assign(**{name: -shops[name]}), reward=name).better == "higher"


@pytest.mark.parametrize("world", [worlds.two_weeks, worlds.returning_users])
def test_lower_is_the_mirror_of_higher(world):
    found = first_look(world, 2)
    higher, lower = advise(found), advise(found, better="lower")
    assert (higher.winner, lower.winner) == ("B", "A")
    assert lower.arms["next_share"].tolist() == pytest.approx([0.95, 0.05], abs=1e-3)
    assert lower.differences.equals(higher.differences)
    assert ("Lower is better" in str(lower), " worse\n" in str(lower)) == (True, True)
    assert same_color(lower.plot().axes[1].lines[-1].get_color(), RED)


def test_a_small_gain_in_large_totals_wins():
    totals = pd.DataFrame({"arm": ["A", "B"], "n": 100_000, "wins": [5000, 5370]})
    advice = advise(totals)
    assert (advice.winner, advice.differences["low"][0] > 0) == ("B", True)
    assert "export daily results with dates" in " ".join(str(advice).split())


def test_running_totals_stop_on_the_last_day_of_every_arm():
    advice = advise(table("ragged_totals"), trials="cum_users")
    assert advice.arms[["pulls", "mean"]].to_numpy().tolist() == [[2000, 1.2]] * 2


def test_running_means_with_a_changing_split_are_a_doubt():
    running = table("ragged_totals")[:4].assign(cum_users=[1800, 200, 2000, 2000])
    assert "changed from day to day" in advise(running, trials="cum_users").doubts[0]


def test_segments_with_different_splits_are_a_doubt_until_they_are_compared_within():
    rows = [("ios", "A", 9000, 900), ("ios", "B", 1000, 100)]
    rows += [("web", "A", 1000, 20), ("web", "B", 9000, 180)]
    segments = pd.DataFrame(rows, columns=["device", "arm", "n", "wins"])
    assert "day='device'" in advise(segments, repeats="add").doubts[0]
    advice = advise(segments, day="device", cumulative=False)
    assert (advice.doubts, advice.differences["difference"][0]) == ((), pytest.approx(0))


@pytest.mark.parametrize("name", ["shop", "x", "Unnamed: 0"])
def test_each_unit_gives_one_mean(name):
    shops = table("shops").rename(columns={"shop": name}).iloc[7:]
    advice = advise(shops)
    means = shops.groupby(["variant", name])["revenue"].mean().groupby("variant")
    assert advice.arms["pulls"].tolist() == [20, 20]
    assert advice.arms["mean"].tolist() == pytest.approx(means.mean().tolist())
    assert "has 40 units" in advice.reading


def test_a_log_its_events_and_its_counts_by_user_agree():
    log = first_look(worlds.returning_users).set_axis(["who", "variant", "converted"], axis=1)
    events = pd.concat([log.assign(event="view"), log.query("converted == 1").assign(event="buy")])
    counts = log.groupby(["who", "variant"])["converted"].agg(n="size", wins="sum")
    expected = advise(log).arms
    assert expected["pulls"].sum() == 1500
    by_event = advise(
        events.drop(columns="converted"), event="event", trials="view", successes="buy"
    )
    for advice in (by_event, advise(counts)):
        assert advice.arms.iloc[:, 1:].to_numpy() == pytest.approx(expected.iloc[:, 1:].to_numpy())


def test_the_unit_is_the_user_and_not_the_session():
    shops = table("shops").assign(session_id=np.arange(480) // 2)
    assert (advise(shops).user, advise(shops, user="session_id").user) == ("shop", "session_id")


def test_units_in_several_arms_are_counted_and_rows_without_an_id_are_kept():
    shops = table("shops")
    shops.loc[[0, 20], "variant"] = np.where(shops["variant"][[0, 20]] == "A", "B", "A")
    shops.loc[[100, 400], "shop"] = None
    advice = advise(shops)
    assert "42 units in 'shop', 2 met more than one arm" in advice.warnings[0]
    assert advice.arms["pulls"].sum() == 42


def test_columns_that_are_no_units():
    rng, rows = np.random.default_rng(0), 20_000
    arms, buys = (rng.random(rows) < 0.05) * 1, rng.random(rows) < 0.1
    log = {"variant": worlds.ARMS[arms], "converted": buys, "row": np.arange(rows)}
    log["town"], log["age"] = rng.integers(3000, size=rows), rng.integers(18, 80, rows)
    log["page"] = 10 * arms + rng.integers(3, size=rows)
    log["price"] = 100 * rng.integers(30, size=rows) + 99 * arms
    log["coupon"] = np.where(buys, (100 * arms + rng.integers(30, size=rows)).astype(str), "")
    log["user_id"] = rng.integers(2000, size=rows)
    advice = advise(pd.DataFrame(log), plan=[95, 5])
    assert (advice.user, advice.doubts, advice.arms["pulls"].sum()) == (None, (), rows)
    assert "assigned one by one" in advice.warnings[0]
    advice = advise(table("ramped_split").assign(client=["web", "ios", "android", "web"] * 500))
    assert (advice.user, "client" in str(advice)) == (None, False)


def test_a_unit_belongs_to_its_first_day():
    shops = table("shops").assign(day=["2025-02-28", "2025-03-01", "2025-03-02"] * 160)[::-1]
    shops = shops.query("variant == 'A' or day != '2025-02-28'")
    assert read_arms(shops).sample.days.pulls.tolist() == [[20, 0], [0, 20], [0, 0]]


def test_dates_that_disagree_are_a_doubt():
    log = pd.concat([table("ramped_split")] * 3, ignore_index=True)
    log["joined"] = worlds.DATES[np.arange(len(log)) % 3]
    assert "day=" in advise(log).doubts[0]
    assert advise(log, day="created_at").doubts == ()
    assert advise(log.rename(columns={"created_at": "assigned_at"})).doubts == ()
    assert advise(log.assign(joined=log["created_at"])).doubts == ()


def test_swinging_days_widen_every_range():
    days = first_look(worlds.swinging_days)
    advice, totals = advise(days), advise(days.groupby("variant").sum(numeric_only=True))
    # Beta(9, 81) adds 5,499 / 91 times the binomial variance, and 30 days show that within 60%.
    assert advice.dispersion == pytest.approx(61, rel=0.6)
    for part in ("arms", "differences"):
        wide, narrow = (getattr(each, part).eval("high - low") for each in (advice, totals))
        assert (wide > 4 * narrow).all()
    assert "widened" in str(advice)


def test_what_a_table_is_worth():
    clean = read_arms(first_look(worlds.two_weeks))
    assert evidence_of(clean).effective.pulls.tolist() == [14_000, 14_000]
    assert evidence_of(read_arms(table("shops"))).effective.pulls == pytest.approx(20, rel=0.2)
    ramped = evidence_of(read_arms(table("ramped_split"))).effective
    assert ramped.means[0] == pytest.approx(ramped.means[1])
