"""Fixed policies: their forms, the estimators, the warnings and the refusals."""

import re
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor
from support import ROOT

from bandit_gym import AgentError, DataWarning, InputError, evaluate
from bandit_gym.inference.intervals import share_interval

pytestmark = pytest.mark.filterwarnings("ignore::bandit_gym.errors.DataWarning")

EXAMPLE = ROOT / "examples/decision_log.csv"
LOG = pd.read_csv(EXAMPLE)
BY_DEVICE = {"desktop": [0.1, 0.1, 0.8], "phone": [0.1, 0.8, 0.1]}
ITEMS = ["banner", "coupon", "video"]
TABLE = np.array([BY_DEVICE[device] for device in LOG["device"]])


def numbers(found):
    return found.summary.select_dtypes("number").to_numpy()


def by_estimator(frame, column):
    return frame.set_index("estimator")[column].to_dict()


def test_a_log_worked_on_paper():
    log = pd.DataFrame(
        {"arm": list("abab"), "reward": [1, 1, 0, -2], "pscore": [0.25, 0.5, 0.5, 1]}
    )
    found = evaluate(log, [{"a": 0.5, "b": 0.5}])  # weights 2, 1, 1, 0.5
    row = found.summary.iloc[0]
    assert by_estimator(found.summary, "value")["ips"] == pytest.approx(0.5)
    assert by_estimator(found.summary, "value")["snips"] == pytest.approx(2 / 4.5)
    assert row["effective_rows"] == pytest.approx(4.5**2 / 6.25)
    assert (row["effective_rewards"], row["max_weight"], row["mean_weight"]) == (16 / 6, 2, 1.125)
    # The terms of ips minus the rewards are 1, 0, 0, 1.
    assert by_estimator(found.differences, "difference")["ips"] == pytest.approx(0.5)
    assert by_estimator(found.differences, "se")["ips"] == pytest.approx((1 / 12) ** 0.5)


def test_the_plain_model_row_by_row(monkeypatch):
    monkeypatch.setattr("bandit_gym.off_policy.reward_models.BLOCK", 20)
    log = LOG[:120].assign(hour=np.arange(120) % 11)
    modelled, corrections = [], []
    for t, row in enumerate(log.itertuples()):
        known = log[log.index % 5 != t % 5]
        cell = known[(known["device"] == row.device) & (known["hour"] == row.hour)]
        clicks = [cell["click"][cell["item"] == item] for item in ITEMS]
        q = [(each.sum() + 100 * known["click"].mean()) / (len(each) + 100) for each in clicks]
        arm = ITEMS.index(row.item)
        modelled.append(TABLE[t] @ q)
        corrections.append(TABLE[t, arm] / row.propensity * (row.click - q[arm]))
    values = by_estimator(evaluate(log, TABLE[:120], context=["device", "hour"]).summary, "value")
    assert values["dm"] == pytest.approx(np.mean(modelled), rel=1e-12)
    assert values["dr"] == pytest.approx(np.mean(modelled) + np.mean(corrections), rel=1e-12)


def test_every_form_of_a_policy_gives_the_same(tmp_path):
    named = pd.DataFrame(TABLE, columns=ITEMS)[ITEMS[::-1]]
    named.rename(columns=str.title).to_csv(tmp_path / "rows.csv")
    forms = [
        *(TABLE.tolist(), pd.DataFrame(TABLE), named, tmp_path / "rows.csv"),
        str(ROOT / "examples/by_device.csv"),
        pd.DataFrame(BY_DEVICE, ITEMS).T.rename_axis("device"),
        lambda row: BY_DEVICE[row["device"]],
        lambda row: dict(zip(ITEMS, BY_DEVICE[row.device], strict=True)),
    ]
    expected = numbers(evaluate(LOG, TABLE, context="device"))
    for form in forms:
        np.testing.assert_allclose(numbers(evaluate(EXAMPLE, [form], context="device")), expected)
    fixed = ["video", {"video": 1}, [0, 0, 1], lambda row: "video", pd.Series({"video": 1.0})]
    found = numbers(evaluate(LOG, dict(enumerate(fixed)))).reshape(5, -1)
    np.testing.assert_allclose(found, found[[0] * 5])


def test_numbered_actions_sort_by_value_and_a_files_numbers_are_numbers(tmp_path):
    log = LOG.assign(item=LOG["item"].map({"banner": 2, "coupon": 10, "video": 9}))
    log.assign(age=30, zip="007", new=False).to_csv(path := tmp_path / "log.csv", index=False)
    (tmp_path / "policy.csv").write_text("2,9,10\n0,0,1\n")

    def choose(row):
        assert dict(row) | {"device": 0} == {"device": 0, "age": 30, "zip": "007", "new": False}
        return 10

    forms = {"a": 10, "b": "10", "c": [0, 0, 1], "d": choose, "e": tmp_path / "policy.csv"}
    found = numbers(evaluate(path, forms)).reshape(5, -1)
    np.testing.assert_allclose(found, [numbers(evaluate(LOG, "coupon")).ravel()] * 5)


def test_verdicts_and_a_control():
    policies = {"new": TABLE, "old": [0.5, 0.25, 0.25], "banner": "banner"}
    found = evaluate(LOG, policies)
    assert list(found.differences["verdict"][::4]) == ["better", "same", "worse"]
    assert found.warnings == found.doubts == ()
    against = evaluate(LOG, policies, control="banner").differences
    assert list(against["policy"][::4] + against["versus"][::4]) == ["newbanner", "oldbanner"]
    ips = (
        (TABLE[np.arange(len(LOG)), LOG["item"].map(ITEMS.index)] - (LOG["item"] == "banner"))
        * LOG["click"]
        / LOG["propensity"]
    )
    assert list(against.loc[1, ["difference", "se"]]) == pytest.approx([ips.mean(), ips.sem()])


def test_a_regressor_learns_each_actions_own_slope_from_other_folds():
    rng = np.random.default_rng(0)
    x, action = rng.normal(size=400), rng.integers(2, size=400)
    log = pd.DataFrame({"x": x, "action": action, "reward": np.where(action, 2 * x, -x)})
    settings = {"propensity": "uniform", "context": "x", "model": LinearRegression()}
    values = by_estimator(evaluate(log, lambda row: row.x > 0, **settings).summary, "value")
    assert [values["dm"], values["dr"]] == pytest.approx([np.maximum(2 * x, -x).mean()] * 2)
    # An outlier can enter the model only for rows of the other folds.
    log.loc[0, "reward"] = 1e6
    seen = []
    settings["model"] = type(
        "Spy",
        (LinearRegression,),
        {"predict": lambda self, x: seen.append((x, self.intercept_)) or x[:, 0]},
    )()
    evaluate(log, "uniform", **settings)
    assert {abs(intercept) < 1e-6 for rows, intercept in seen if x[0] in rows} == {True}
    assert max(intercept for _, intercept in seen) > 1000


def test_a_classifier_gives_chances_and_not_labels():
    found = evaluate(LOG, "video", context="device", model=LogisticRegression(C=1e6))
    rates = LOG[LOG["item"] == "video"].groupby("device")["click"].mean()
    expected = LOG["device"].map(rates).mean()
    assert by_estimator(found.summary, "value")["dm"] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("log", "policy", "settings", "message"),
    [
        (LOG[:20], "video", {}, "effective rows. With fewer than 10"),
        (
            LOG.assign(click=LOG["click"] * np.arange(len(LOG)))[:200],
            "video",
            {},
            "a reward other than 0",
        ),
        (LOG.assign(propensity=LOG["propensity"] * 2), TABLE, {}, "should be 1"),
        (LOG.assign(shop=LOG.index % 6), TABLE, {"user": "shop"}, "effective units of 'shop'"),
        (LOG.assign(propensity=LOG["propensity"] / 2), TABLE, {}, "should be 1"),
        (LOG[LOG["item"] != "video"], {"banner": 0.7, "video": 0.3}, {}, "in 30% .*'video'"),
        (LOG, "uniform", {"actions": [*ITEMS, "quiz"]}, "in 25% .*'quiz'"),
        (LOG, lambda row: "quiz" if row.device == "phone" else "video", {}, "never does.*'quiz'"),
        (LOG, 7, {}, "in no row"),
    ],
)
def test_a_doubt_withholds_the_verdict_and_the_ranges(log, policy, settings, message):
    with pytest.warns(DataWarning, match=message):
        found = evaluate(log, [policy], **settings)
    assert set(found.differences["verdict"]) == {"cannot tell"}
    assert found.summary["low"].isna().all()
    assert any(re.search(message, doubt) for doubt in found.doubts)
    assert "There is no verdict" in str(found)


def test_a_log_that_is_wrongly_called_uniform():
    with pytest.warns(DataWarning, match="said to be uniform"):
        found = evaluate(LOG, ["uniform", "coupon"], propensity="uniform")
    assert set(found.differences["verdict"]) == {"cannot tell"}
    even = pd.DataFrame({"action": ITEMS * 100, "reward": 1, "propensity": 0.333})
    assert evaluate(even, "uniform").doubts == ()


def test_a_thin_policy_does_not_silence_the_others():
    found = evaluate(LOG, {"new": TABLE, "odd": {"quiz": 0.1, "video": 0.9}})
    assert list(found.differences["verdict"][::4]) == ["better", "cannot tell"]
    assert list(found.summary["low"].isna()[::4]) == [False, True]
    assert (found.doubts, len(found.warnings)) == ((), 1)
    assert evaluate(LOG, {"new": TABLE, "odd": {"quiz": 0.1, "video": 0.9}}, control="odd").doubts


def test_weights_that_are_too_large_silence_every_policy():
    log = LOG.assign(propensity=LOG["propensity"].where(LOG["item"] != "video", 0.1))
    found = evaluate(log, ["banner", "video"])
    assert set(found.differences["verdict"]) == {"cannot tell"}
    assert "mean weight of 'video'" in found.doubts[0]
    figure = found.plot()
    assert figure.get_suptitle().startswith("There is no verdict")
    plt.close(figure)


@pytest.mark.parametrize("clicks", [0, 1, 3, 40, 499, 500])
def test_the_range_of_a_rate_is_clopper_and_pearsons(clicks):
    log = pd.DataFrame({"action": "a", "reward": np.arange(500) < clicks, "propensity": 1.0})
    found = evaluate(log, "a")
    expected = share_interval(clicks, 500)
    assert (found.logged_low, found.logged_high) == pytest.approx(expected, abs=3e-5)


def test_no_reward_still_leaves_room_for_some():
    found = evaluate(LOG.assign(click=LOG["click"] * (LOG["item"] != "video")), "video")
    assert list(found.summary["value"][:3]) == pytest.approx([0, 0, 0], abs=1e-3)
    assert list(found.summary["low"][:3]) == [0, 0, 0]
    exact = share_interval(0, (LOG["item"] == "video").sum())[1]
    assert list(found.summary["high"][1:3]) == pytest.approx([exact] * 2, rel=0.02)


def test_the_estimate_to_go_by_is_possible():
    """The action's weights add up to more than the rows, so the correction overshoots."""
    log = pd.DataFrame({"action": [1] * 30 + [0] * 170})
    log = log.assign(reward=log["action"], propensity=np.where(log["action"], 0.1, 0.9))
    found = evaluate(log, [1])
    assert list(found.summary["value"][:2]) == [1, 1.5]
    assert found.summary["high"].max() == 1
    assert found.differences["difference"][0] == pytest.approx(0.85)


@pytest.mark.parametrize("scale", [1e-90, 1e15])
def test_ranges_follow_the_rewards_unit(scale):
    log = LOG.assign(click=np.random.default_rng(0).exponential(size=len(LOG)))
    one, other = (evaluate(log.eval(f"click = click * {each}"), "video") for each in (1, scale))
    np.testing.assert_allclose(other.summary["high"], scale * one.summary["high"])


def test_only_differences_widen_with_more_policies():
    one, many = (evaluate(LOG, dict.fromkeys(range(count), "video")) for count in (1, 20))
    assert many.summary["low"][0] == one.summary["low"][0]
    row = many.differences.iloc[0]
    assert (row["high"] - row["low"]) / 2 / row["se"] == pytest.approx(3.02, rel=0.03)


def test_a_cost_needs_its_direction():
    log = LOG.rename(columns={"click": "churn"})
    with pytest.raises(InputError, match="better='lower'"):
        evaluate(log, "banner", reward="churn")
    found = evaluate(log, {"new": TABLE, "banner": "banner"}, reward="churn", better="lower")
    assert list(found.differences["verdict"][::4]) == ["worse", "better"]
    assert "(lower is better)" in str(found)


def test_copies_of_a_users_row_add_nothing():
    once = LOG[:900].assign(key=[f"k{at}" for at in range(900)])
    copies = once.loc[once.index.repeat(4)]
    expected, found = (evaluate(log, "video") for log in (once, copies))
    assert "'key' has 900 units" in found.reading
    columns = ["value", "se", "low", "high"]
    np.testing.assert_allclose(found.summary[columns][1:3], expected.summary[columns][1:3])
    ignored = evaluate(copies, "video", user=False).summary["se"][1]
    assert ignored == pytest.approx(expected.summary["se"][1] / 2, rel=1e-3)


def test_a_model_cannot_recognise_a_user():
    rng, users = np.random.default_rng(0), np.arange(200).repeat(10)
    actions, rewards = rng.integers(2, size=200)[users], rng.normal(size=200)[users]
    log = pd.DataFrame({"user": users, "action": actions, "reward": rewards})
    settings = {"propensity": "uniform", "context": "user", "model": DecisionTreeRegressor()}
    errors = by_estimator(evaluate(log, [1], **settings).summary, "se")
    assert errors["dr"] > errors["snips"]


def test_a_few_kinds_of_client_are_not_users():
    found = evaluate(LOG.assign(client=LOG.index % 3), TABLE)
    assert (found.doubts, found.differences["verdict"][0]) == ((), "better")


def test_a_clip_alone_gives_no_verdict():
    log = LOG.assign(click=np.random.default_rng(0).random(len(LOG)) < 0.5)
    whole, clipped = (evaluate(log, "video", clip=clip) for clip in (None, 1))
    assert clipped.differences["difference"][1] < -0.3
    assert set(clipped.differences["verdict"]) == {"cannot tell"}
    assert clipped.summary["high"][1] == whole.summary["high"][1]


def test_the_seed_reaches_a_model_inside_a_pipeline():
    log = LOG[:300].assign(x=np.random.default_rng(0).random(300))

    def value(seed, **settings):
        model = make_pipeline(ExtraTreeRegressor(max_depth=2, **settings))
        return evaluate(log, "video", context="x", model=model, seed=seed).summary["value"][3]

    assert value(1) == value(1) != value(2)
    assert value(1, random_state=0) == value(2, random_state=0)


def with_cell(column, value):
    log = LOG.astype({column: object})
    log.loc[17, column] = value
    return log


@pytest.mark.parametrize(
    ("log", "policies", "settings", "message"),
    [
        (LOG.drop(columns="propensity"), "uniform", {}, "propensity='uniform'"),
        (LOG, "uniform", {"propensity": 0.25}, "propensity='uniform'"),
        (with_cell("propensity", 0), "uniform", {}, "row 17.*above 0"),
        (with_cell("propensity", -0.5), "uniform", {}, "row 17.*above 0"),
        (with_cell("propensity", 25), "uniform", {}, "row 17.*percent"),
        (with_cell("propensity", "25%"), "uniform", {}, "row 17.*percent"),
        (with_cell("propensity", None), "uniform", {}, "row 17.*empty"),
        (with_cell("click", None), "uniform", {}, "row 17.*empty=0"),
        (with_cell("item", ""), "uniform", {}, "row 17.*empty"),
        (LOG[:1], "uniform", {}, "too few"),
        (LOG, "uniform", {"context": "click"}, "cannot be context"),
        (LOG, "uniform", {"contxt": "device"}, "did you mean 'context'"),
        (LOG, "uniform", {"actions": ITEMS[:2]}, "lacks 'video'"),
        (LOG, "uniform", {"better": "less"}, "lower"),
        (LOG, "uniform", {"user": "click"}, "another purpose"),
        (LOG, "uniform", {"control": "video"}, "one of the policies"),
        (LOG, "uniform", {"model": LinearRegression}, "an object with fit"),
        (LOG, "uniform", {"model": "sklearn:Nothing"}, "cannot make"),
        (LOG, "vidoe", {}, "did you mean 'video'"),
        (with_cell("item", "greedy"), "greedy", {}, "both an action"),
        (LOG, [], {}, "no policies"),
        (LOG, [None], {}, "a policy is"),
        (LOG, [TABLE, TABLE], {}, "is taken"),
        (LOG, {"banner": 0.5, "video": 0.5}, {}, "inside one policy"),
        (LOG, TABLE[:, :2], {}, "has 3 actions"),
        (LOG, TABLE[1:], {}, "2,999 rows"),
        (LOG, 100 * TABLE, {}, "in row 0 they add up to 100"),
        (LOG, [[1.5, -0.5, 0]], {}, "negative"),
        (LOG, [[np.nan, 0.5, 0.5]], {}, "add up to nan"),
        (LOG, pd.DataFrame({"device": ["phone"], "video": [1]}), {}, "no row for device='desktop'"),
        (LOG, pd.DataFrame({"device": "phone", "video": [1, 1]}), {}, "repeats device='phone'"),
        (LOG, pd.DataFrame({"a": [1]}), {}, "named as in the log"),
        (LOG, lambda row: None, {}, "in row 0, a policy gives"),
    ],
)
def test_refused(log, policies, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(log, policies, **settings)


def test_a_function_cannot_see_the_outcome():
    with pytest.raises(AgentError, match=r"(?s)row 2:.*click: before its decision"):
        evaluate(EXAMPLE, lambda row: row["click"])


@pytest.mark.parametrize("context", [False, "x"])
def test_memory_does_not_grow_as_rows_times_actions(context):
    rng, rows, actions = np.random.default_rng(0), 20_000, 1000
    log = pd.DataFrame(
        {"action": rng.integers(actions, size=rows), "x": rng.random(rows), "reward": 1}
    )
    tracemalloc.start()
    evaluate(log, ["uniform", 3], propensity="uniform", context=context)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows * actions / 10
