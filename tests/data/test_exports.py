"""Tables as analysts export them give the right counts, or a message that leads to them."""

import io
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from bandit_gym import DataWarning, InputError
from bandit_gym.data import read_arms

EXPORTS = Path(__file__).with_name("exports")
EVENTS = {"event": "event", "successes": "click"}
DAILY = "date,variant,visitors,conversions\n"
MEANS = "variant,n,mean,variance\n"


def totals(table):
    sums = np.round(table.means * table.pulls, 6)
    return dict(zip(table.names, zip(sums, table.pulls, strict=True), strict=True))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("daily_counts", {}, {"old": (119, 3010), "new": (167, 2990)}),
        (
            "two_experiments",
            {"where": {"experiment_id": "signup"}},
            {"a": (900, 9000), "b": (120, 1000)},
        ),
        ("running_totals", {"cumulative": True}, {"old": (101, 2500), "new": (137, 2490)}),
        ("running_totals", {"cumulative": False}, {"old": (305, 7520), "new": (407, 7535)}),
        ("blank_means_zero", {"empty": 0}, {"a": (140, 20), "b": (200, 20)}),
        ("event_log", EVENTS | {"trials": "view"}, {"a": (3, 30), "b": (9, 30)}),
        ("event_log", EVENTS, {"a": (3, 33), "b": (9, 39)}),
        ("mean_and_variance", {}, {"control": (16120, 5200), "bigger basket": (19827.5, 5150)}),
        ("unknown_reward", {"reward": "came_back"}, {"gate_30": (4, 12), "gate_40": (4, 12)}),
        ("quoted_lines", {}, {"old": (160, 4000), "new": (190, 4000)}),
        (
            "more_conversions_than_clicks",
            {"repeats": "add"},
            {"brand": (12, 122), "generic": (18, 580)},
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:The table cannot tell")
def test_read(name, arguments, expected):
    table = read_arms(EXPORTS / f"{name}.csv", **arguments)
    assert (totals(table), table.doubts) == (expected, ())
    env = gym.make("Bandit-Data-v0", data=EXPORTS / f"{name}.csv", **arguments)
    assert env.unwrapped.problem.horizon == table.pulls.sum()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("two_experiments", {}, r"^(?!.*repeats).*where=\{'experiment_id': 'signup'\}"),
        ("two_experiments", {"where": {"experiment_id": "singup"}}, "did you mean 'signup'"),
        ("two_experiments", {"where": {1: "signup", "visitors": 1000, 2: "a"}}, "no row has all"),
        ("two_experiments", {"where": "signup"}, "where must map"),
        ("running_totals", {}, "running totals.*cumulative=True.*cumulative=False"),
        ("running_totals", {"cumulative": True, "day": False, "repeats": "add"}, "needs day="),
        ("daily_counts", {"cumulative": True}, "do not grow"),
        ("daily_counts", {"day": False}, "differ in 'date'"),
        ("daily_counts", {"day": True}, "day must be"),
        ("blank_means_zero", {}, "empty=0"),
        ("blank_means_zero", {"cumulative": True}, "this is a log"),
        ("event_log", {}, "event='event', trials='view' and successes='click'.*leave out trials="),
        ("event_log", {"event": 2}, "needs successes="),
        ("event_log", {"event": 2, "trials": "click", "successes": "view"}, "3 rows of 'click'"),
        ("event_log", EVENTS | {"trials": "click"}, "every trial would be a success"),
        ("unknown_reward", {}, "try reward='came_back'"),
        ("mean_and_variance", {"empty": 0}, "empty mean or variance is unknown"),
        ("mean_and_variance", {"variance": 4, "std": 3}, "do not go together"),
        ("more_conversions_than_clicks", {}, "more successes.*repeats='add'"),
    ],
)
def test_refused(name, arguments, message):
    with pytest.raises(InputError, match=message):
        read_arms(EXPORTS / f"{name}.csv", **arguments)


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("variant,shown,converted\na,90,4\nb,80,5\na,70,3\n", {}, "trials='shown'.*reward='conv"),
        ("experiment,arm,reward\nx,a,1\nx,b,0\ny,a,1\ny,b,0\n", {}, "where="),
        ("land,arm,n,wins\nde,a,9,1\nfr,a,8,2\nde,b,9,1\n", {}, r"where=\{'land': 'de'\}"),
        (DAILY + "1,a,9,1\n2,a,8,1\n2,a,7,1\n", {}, "rows 3 and 4 both name"),
        (DAILY + "1,a,9,1\n1,b,8,1\n,a,7,1\n", {}, "row 4, column 'date' is empty"),
        (DAILY + "1,a,9,1\n2,a,8,3\n3,a,5,1\nTotal,a,20,5\n", {}, "looks like a totals row"),
        (DAILY + "1,a,2,3\n2,a,1,1\n", {"repeats": "add"}, "more successes"),
        (DAILY + "1,a,,0\n1,b,9,1\n", {"empty": 0}, "'visitors' is empty"),
        (MEANS + "a,9,1,\nb,9,1,2\n", {}, "row 2, column 'variance' is empty"),
        (MEANS + "a,9,,1\nb,9,1,2\n", {}, "row 2, column 'mean' is empty"),
        (MEANS + "a,9,1,-1\nb,9,1,2\n", {}, "is negative"),
        (MEANS + "a,0,1,1\nb,9,1,2\n", {}, "has no trials"),
        ("variant,n,mean,se\na,9,1,1\nb,9,1,2\n", {}, "which column is variance="),
        ("day,red,blue\n1,0.5,0.2\n2,0.1,0.3\n", {}, "suits Bandit-Table-v0"),
        ("kind,cap,size\ne,x,1\np,y,2\n", {}, "suits Bandit-Classification-v0"),
        ("item,click\n7,0\n8,1\n7,0\n8,0\n", {}, "as arms do, in 'item'"),
        ("arm,n_c,n_t,wins_c,wins_t\nb,9,9,1,2\nc,8,9,1,3\n", {}, "both name the arm 'control'"),
    ],
)
def test_refused_kinds(saved, text, arguments, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text), **arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("two_experiments", {"repeats": "add"}, "can reverse the winner"),
        ("running_totals", {"repeats": "add"}, "grow as running totals do"),
        ("running_totals", {"repeats": "add", "day": False}, "grow as running totals do"),
        ("daily_counts", {"reward": "converted"}, "may hold daily totals"),
    ],
)
@pytest.mark.filterwarnings("ignore:The table cannot tell")
def test_the_task_tells_its_doubts(name, arguments, message):
    with pytest.warns(DataWarning, match=message):
        gym.make("Bandit-Data-v0", data=EXPORTS / f"{name}.csv", **arguments)


def test_a_log_that_may_be_small_counts_is_read_with_a_doubt(saved):
    table = read_arms(saved("arm,assigned,converted\na,90,0\nb,80,1\na,70,1\n"))
    assert "trials='assigned'" in table.doubts[0]


@pytest.mark.parametrize(
    "others",
    [
        {"assigned": [1, 1, 1], "exposed": [1, 0, 1], "converted": [0, 0, 1]},
        {"assigned": ["2024-03-01"] * 3, "converted": [0, 0, 2]},
        {"exposed": [1, 1, 1], "average": [5, 6, 7], "revenue": [0, 0, 9]},
    ],
)
def test_a_log_may_have_columns_that_are_named_like_counts(others):
    table = read_arms(pd.DataFrame({"arm": ["a", "b", "a"]} | others))
    assert (table.pulls.tolist(), table.doubts) == ([2, 1], ())


def test_where_takes_lists_numbers_and_flags_and_points_out_a_near_miss(saved):
    path = saved("id,new,land,arm,reward\n4.0,TRUE,de,a,1\n4,yes,fr,a,0\n4,no,de,a,1\n4,1,DE,a,1\n")
    table = read_arms(path, where={"id": 4, "new": True, "land": ["de", "fr"]})
    assert totals(table) == {"a": (1, 2)}
    assert "also holds 'DE'" in table.doubts[0]


def test_days_are_kept_and_leave_the_digest_alone():
    table = read_arms(EXPORTS / "daily_counts.csv")
    assert table.days.pulls.tolist() == [[1000, 1010], [990, 1000], [1020, 980]]
    assert table.days.means[1].tolist() == [38 / 990, 60 / 1000]
    assert table.digest == read_arms(EXPORTS / "daily_counts.csv", day=False, repeats="add").digest


def test_late_successes_cannot_be_compared_within_days():
    table = read_arms(EXPORTS / "more_conversions_than_clicks.csv", repeats="add")
    assert table.days is None
    assert "belong to earlier days" in table.reading


@pytest.mark.parametrize(
    "days",
    [
        ["30/01/2024", "31/01/2024", "01/02/2024", "02/02/2024", "03/02/2024"],
        ["Day 8", "Day 9", "Day 10", "Day 11", "Day 12"],
        ["Mon", "Tue", "Wed", "Thu", "Fri"],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_running_totals_in_either_order(days, step):
    frame = pd.read_csv(EXPORTS / "running_totals.csv").assign(day=np.repeat(days, 2))[::step]
    with pytest.raises(InputError, match="running totals"):
        read_arms(frame)
    table = read_arms(frame, cumulative=True)
    assert totals(table) == {"old": (101, 2500), "new": (137, 2490)}
    assert table.days.pulls[:, table.names.index("old")].tolist() == [500, 510, 480, 530, 480]


def test_corrected_running_totals_are_still_noticed():
    frame = pd.read_csv(EXPORTS / "running_totals.csv").replace({80: 60})
    with pytest.raises(InputError, match="running totals"):
        read_arms(frame)
    assert read_arms(frame, cumulative=True).days is None


def test_a_name_can_say_that_totals_run():
    frame = pd.read_csv(EXPORTS / "running_totals.csv").rename(columns={"visitors": "cum_users"})
    assert read_arms(frame, trials="cum_users").pulls.tolist() == [2500, 2490]


@pytest.mark.parametrize(
    "spelt",
    [
        lambda times: times,
        lambda times: times.strftime("%Y-%m-%dT%H:%M:%SZ"),
        lambda times: times.strftime("%d/%m/%Y %H:%M"),
        lambda times: times.as_unit("ms").astype("int64"),
    ],
)
def test_a_log_and_its_daily_means_agree(spelt):
    times = pd.date_range("2024-03-01", periods=72, freq="h")
    rewards = np.random.default_rng(0).normal(size=72)
    log = pd.DataFrame({"timestamp": spelt(times), "arm": ["a", "b"] * 36, "reward": rewards})
    daily = log.groupby([pd.Series(times.day, name="day"), "arm"])["reward"]
    tables = [read_arms(log), read_arms(daily.agg(["count", "mean", "std"]))]
    for table in tables:
        assert table.variances == pytest.approx(log.groupby("arm")["reward"].var().to_numpy())
        assert table.days.variances == pytest.approx(daily.var().to_numpy().reshape(3, 2))


@pytest.mark.parametrize(
    ("title", "cells"),
    [("born", [f"1990-03-0{day}" for day in range(1, 9)]), ("date", ["", "2024-03-02"] * 4)],
)
def test_doubtful_days_of_a_log_are_left_out_with_a_word(title, cells):
    table = read_arms(pd.DataFrame({title: cells, "arm": list("aabb" * 2), "reward": 1}))
    assert table.days is None
    assert title in table.reading.splitlines()[-1]


def test_events_by_day_and_other_events():
    rows = "1,a,view\n" * 3 + "1,a,click\n2,a,view\n2,a,scroll\n"
    frame = pd.read_csv(io.StringIO("day,arm,event\n" + rows))
    table = read_arms(frame, trials="view", **EVENTS)
    assert (table.days.pulls.tolist(), table.days.means.tolist()) == ([[3], [1]], [[1 / 3], [0]])
    assert "1 row of other events ('scroll')" in table.reading


def test_a_control_beside_each_treatment_counts_once(saved):
    text = "arm,users_control,users_treatment,wins_control,wins_treatment\nb,9,8,1,2\nc,9,7,1,3\n"
    assert totals(read_arms(saved(text))) == {"control": (1, 9), "b": (2, 8), "c": (3, 7)}


def test_a_totals_row_of_means_is_left_out(saved):
    table = read_arms(saved(MEANS + "a,10,1,2\nb,10,2,2\nc,20,3,2\nTotal,40,2.25,3\n"))
    assert table.names == ("a", "b", "c")


def test_both_spellings_of_not_funny(saved):
    text = "caption,{},somewhat_funny,funny\nHa,1,2,3\n"
    first, second = (read_arms(saved(text.format(each))) for each in ("unfunny", "not_funny"))
    assert first.digest == second.digest


def test_digests_are_those_of_the_first_release():
    table = read_arms(EXPORTS.parents[2] / "examples/ab_test.csv")
    assert table.digest == "ca859675d4fbc712c9f5542152a74584c91ff07bdd6ea774ef6c8234f1202d59"
