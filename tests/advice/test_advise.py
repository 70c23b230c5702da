"""`advise` against an independent implementation's values, and cases worked on paper."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from bandit_gym import DataWarning, InputError, advise
from bandit_gym.data import read_arms
from bandit_gym.inference.hierarchical import normal_model, rate_model
from bandit_gym.inference.sequences import normal_radius


def counts(*arms, **more):
    wins, pulls = zip(*arms, strict=True)
    names = [f"arm {place}" for place in range(1, len(arms) + 1)]
    return pd.DataFrame({"arm": names, "trials": pulls, "successes": wins} | more)


def means(pulls, values, variances):
    return pd.DataFrame({"arm": ["a", "b"], "n": pulls, "mean": values, "variance": variances})


def by_day(*days):
    return pd.concat([counts(*arms, day=day) for day, arms in enumerate(days)], ignore_index=True)


def assert_percent(found, expected):
    """To the last digit that the reference gives."""
    texts = expected.split()
    for value, text in zip(np.ravel(found), texts, strict=True):
        assert 100 * value == pytest.approx(float(text), abs=0.51 * 10 ** -len(text.split(".")[1]))


REFERENCE = {
    ((40, 1000), (50, 1000)): "14.1619 85.8381; 1.06564 0.06764; 12.396; 17.7457; 2.3604 6.1362;"
    "21.46; 4.270 4.795",
    ((0, 20), (3, 25)): "8.3817 91.6183; 10.61860 0.34924; 28.019; 12.5435; 0.0000 66.2775;"
    "9.58; 2.592 11.146",
    ((40, 3756), (24, 3694), (38, 3763), (17, 3737)): "58.8147 0.7967 40.3747 0.0139;"
    "0.06961 0.48421 0.12476 0.67921; 37.148; 55.4332; 0.6066 1.6699; 2.49;"
    "1.005 0.690 0.964 0.542",
}


@pytest.mark.parametrize("arms", REFERENCE)
def test_reference_values(arms):
    advice, (wins, pulls) = advise(counts(*arms)), np.array(arms).T
    found = [
        advice.arms["chance_best"],
        advice.arms["expected_loss"],
        advice.value_remaining,
        advice.arms["next_share"][0],
        advice.arms.loc[0, ["low", "high"]],
        advice.chance_equal,
        rate_model(wins, pulls - wins).shrunk_means,
    ]
    for values, expected in zip(found, REFERENCE[arms].split(";"), strict=True):
        assert_percent(values, expected)
    assert (advice.winner, advice.mismatch_p) == (None, None)
    assert " ".join(advice.arms) == "name pulls mean low high chance_best expected_loss next_share"
    assert " ".join(advice.differences) == "name versus difference low high"


def test_real_rewards():
    pulls = np.array([1000.0, 500.0])
    assert normal_radius(pulls, np.array([4, 9]), 0.05) == pytest.approx(0.514499, abs=1e-6)
    # Advice raises the first arm's variance to the pooled one.
    radius = normal_radius(pulls, np.array([(999 * 4 + 499 * 9) / 1498, 9]), 0.05)
    advice = advise(means(pulls, [1, 1.3], [4, 9]), plan=[2, 1])
    assert advice.differences.iloc[0, 2:].tolist() == pytest.approx(
        [0.3, 0.3 - radius, 0.3 + radius], abs=1e-6
    )
    assert advice.chance_equal == pytest.approx(0.084256, abs=1e-6)


@pytest.mark.parametrize("plan", [[0.5, 0.5], (50, 50), {"arm 2": 1, "arm 1": 1}])
def test_a_mismatch_withholds_the_winner(plan):
    table = counts((100, 5000), (400, 5400))
    with pytest.warns(DataWarning, match="does not fit the plan"):
        advice = advise(table, plan=plan)
    assert advice.mismatch_p == pytest.approx(8.76994e-5, rel=1e-5)
    assert advice.mismatch_p_anytime == pytest.approx(0.00503087, rel=1e-5)
    assert (advice.mismatch, advice.winner) == (True, None)
    assert "Do not act on this test yet" in str(advice)
    assert advise(table, plan={"arm 2": 54, "arm 1": 50}).winner == "arm 2"


def test_a_likely_arm_is_no_winner():
    advice = advise(counts((400, 10_000), (480, 10_000)))
    assert advice.arms["chance_best"][1] > 0.99
    assert advice.winner is None


def test_the_best_arms_pairs_share_alpha():
    pair, far_behind = [(400, 10_000), (500, 10_000)], [(100, 10_000)] * 4
    assert advise(counts(*pair)).winner == "arm 2"
    advice = advise(counts(*pair, *far_behind))
    assert advice.differences["low"][0] > 0
    assert advice.winner is None


def test_a_winner_among_real_rewards():
    assert advise(means([1000, 500], [1, 1.53], [4, 9]), plan=[2, 1]).winner is None
    assert advise(means([1000, 500], [1, 1.54], [4, 9]), plan=[2, 1]).winner == "b"


def test_a_winner_must_also_beat_an_arm_that_is_hardly_tried():
    advice = advise(counts((900, 10_000), (400, 10_000), (0, 5)), plan=[2000, 2000, 1])
    assert (advice.winner, advice.doubts) == (None, ())


def test_control_floor_and_alpha():
    table = counts((40, 1000), (90, 1000), (20, 1000))
    advice = advise(table, control="arm 2", floor=0.2, alpha=0.01)
    assert advice.differences["name"].tolist() == ["arm 1", "arm 3"]
    assert advice.differences["difference"].tolist() == pytest.approx([-0.05, -0.07])
    assert advice.arms["next_share"].tolist() == pytest.approx([0.2, 0.6, 0.2], abs=1e-4)
    assert (advice.arms["high"] > advise(table).arms["high"]).all()


def test_amounts_within_days_on_paper():
    table = means([100, 100], [0.1, 0.2], [1, 1]).assign(day=1)
    advice = advise(pd.concat([table, means([60, 20], [0.1, 0.15], [1, 1]).assign(day=2)]))
    weights = np.array([50, 15])
    variance = weights @ [(198 + 50 * 0.1**2) / 199, (78 + 15 * 0.05**2) / 79] / 65
    radius = np.sqrt(variance * 165 / 65**2 * (np.log(1.65) + 2 * np.log(20)))
    estimate = weights @ [0.1, 0.05] / 65
    expected = [estimate, estimate - radius, estimate + radius]
    assert advice.differences.iloc[0, 2:].tolist() == pytest.approx(expected)


def test_drift_does_not_reverse_the_advice():
    table = by_day([(9000, 90_000), (1200, 10_000)], [(200, 10_000), (2400, 80_000)])
    with pytest.warns(DataWarning, match="mix different days"):
        advice = advise(table)
    assert advice.arms["mean"].idxmax() == 0
    assert (advice.winner, advice.model) == ("arm 2", "within days")
    assert advice.arms["next_share"].tolist() == pytest.approx([0.05, 0.95])
    with pytest.warns(DataWarning, match="split is uneven|split differs"):
        assert advise(table, day=False, repeats="add").winner is None


@pytest.mark.filterwarnings("ignore:The split changed")
def test_chances_within_days_have_the_right_spread():
    table = by_day([(900, 9000), (105, 1000)], [(20, 1000), (180, 8000)])
    advice, read = advise(table), read_arms(table)
    variance = np.average(read.variances, weights=read.pulls - 1) / (900 + 8000 / 9)
    expected = ndtr(advice.differences["difference"][0] / np.sqrt(variance))
    assert advice.arms["chance_best"][1] == pytest.approx(expected, abs=4 * 0.5 / np.sqrt(100_000))


def test_arms_that_share_no_day_are_not_compared():
    table = by_day([(90, 900), (0, 0)], [(0, 0), (400, 800)])
    with pytest.warns(DataWarning, match="never ran on the same day"):
        advice = advise(table)
    assert (advice.winner, len(advice.doubts)) == (None, 1)
    assert json.loads(advice.to_json())["differences"][0]["difference"] is None


def test_days_without_a_success_are_not_certain():
    low, high = advise(by_day([(0, 90), (0, 90)], [(0, 80), (0, 80)])).differences.iloc[0, 3:]
    assert low < -0.01 < 0.01 < high


def test_the_least_tried_of_many_sparse_arms_is_not_favoured():
    arms = [(place % 3, 250) for place in range(30)] + [(0, 3)]
    advice = advise(counts(*arms), plan=[250] * 30 + [3])
    assert advice.model == "hierarchical"
    wins, pulls = np.array(arms).T
    worlds = rate_model(wins, pulls - wins).draw(np.random.default_rng(1), 4000)
    losses = worlds.max(axis=1) - worlds[:, -1]
    error = 4.1 * losses.std() / np.sqrt(4000)
    assert advice.arms["expected_loss"].iloc[-1] == pytest.approx(losses.mean(), abs=error)
    assert advice.arms["chance_best"].iloc[-1] < 0.1
    assert advice.arms["next_share"].sum() == pytest.approx(1)
    assert advice.to_json() == advise(counts(*arms), plan=[250] * 30 + [3]).to_json()


def test_negative_means_have_no_value_remaining():
    assert advise(means([90, 90], [-1, 5], [4, 4])).value_remaining is None


@pytest.mark.parametrize(
    "table",
    [
        counts((0, 1), (1, 1)),
        counts((5, 5), (10**12, 10**12)),
        counts((0, 10**12), (1, 10**12)),
        counts(*[(0, 10)] * 6),
        means([1, 9], [3, 1], [None, 2]),
        means([9, 9], [1e-9, 2e-9], [1e-18, 1e-18]),
        means([1e6, 1e6], [1e15, 1e15], [1, 1]),
    ],
)
def test_extreme_tables(table):
    advice = advise(table, plan=table.iloc[:, 1].tolist())
    arms = advice.arms
    assert np.isfinite(arms.iloc[:, 1:].to_numpy(float)).all()
    assert ((arms["low"] <= arms["mean"]) & (arms["mean"] <= arms["high"])).all()
    assert arms["next_share"].sum() == pytest.approx(1)
    assert "nan" not in str(advice)


def test_names_that_look_alike_are_a_doubt():
    with pytest.warns(DataWarning, match="look alike"):
        advice = advise(pd.DataFrame({"arm": ["old", "OLD", "new", "old"], "reward": [0, 1, 1, 0]}))
    assert "Spell them alike" in advice.doubts[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"floor": 0.6}, "at most 0.5"),
        ({"floor": -0.1}, "floor must be"),
        ({"alpha": 0.95}, "alpha must be"),
        ({"control": "arm 3"}, "control names 'arm 3'"),
        ({"plan": [1, 1, 1]}, "each of the 2 arms"),
        ({"plan": [1, 0]}, "above 0"),
        ({"plan": {"arm 1": 1}}, "no share to 'arm 2'"),
        ({"plan": {"arm 1": 1, "arm 2": 1, "arm 3": 1}}, "no pulls in the table"),
        ({"flor": 0.1}, "did you mean 'floor'"),
        ({"where": {"arm": "arm 1"}}, "has only 'arm 1'"),
    ],
)
def test_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        advise(counts((1, 10), (2, 10)), **arguments)


def test_rewards_that_never_vary_are_refused():
    with pytest.raises(InputError, match="no arm's rewards vary"):
        advise(means([9, 9], [1, 2], [0, 0]))


def test_cookie_cats(real_data):
    path = real_data / "cookie_cats_20000.csv"
    advice = advise(path, reward="retention_7", plan=[1, 1])
    assert_percent(advice.arms["chance_best"][0], "93.09")
    assert advice.differences["low"][0] < 0 < advice.differences["high"][0]
    assert_percent(advice.mismatch_p, "45.3536")
    assert advice.arms["mean"].tolist() == [1912 / 9947, 1850 / 10_053]
    assert read_arms(path, reward="retention_1").counts[1::2].tolist() == [4422, 4492]
    rounds = read_arms(path, reward="sum_gamerounds")
    assert rounds.means == pytest.approx([51.910023, 50.337909], abs=1e-6)
    assert rounds.variances == pytest.approx([11_175.63, 10_493.04], abs=0.01)
    with pytest.raises(InputError, match=r"'retention_1'.*'retention_7', 'sum_gamerounds'"):
        advise(path)


def test_headlines(real_data):
    advice = advise(real_data / "headline-experiment-impressions.csv")
    assert_percent(advice.arms["chance_best"], "58.8147 0.7967 40.3747 0.0139")


def test_open_bandit_log(real_data):
    advice = advise(real_data / "obd_random.csv", arm="item_id", plan=[1] * 80)
    assert (advice.winner, advice.days, advice.mismatch) == (None, 7, False)
    assert advice.arms["mean"] @ advice.arms["pulls"] == pytest.approx(38)
    assert_percent(advice.chance_equal, "60.55")


@pytest.mark.parametrize(
    ("experiment", "observed", "shrunk", "equal"),
    [
        ("591c2c", [21.002612, 21.101946], [21.029822, 21.074755], 0.274309),
        ("ee6ff7", [29.221074, 30.198294], [29.234185, 30.185048], 1.6e-11),
        ("b382c6", [32.355463, 32.038271, 31.608954], [32.266358, 32.028523, 31.705235], 0.042382),
        ("b2da2e", [6.372869, 6.575339], [6.439599, 6.520182], 0.242340),
    ],
)
def test_asos(real_data, experiment, observed, shrunk, equal):
    path = real_data / "asos_five_experiments.csv"
    where = {"experiment_id": experiment, "metric_id": 4}
    advice, table = advise(path, where=where), read_arms(path, where=where)
    found = [table.means, normal_model(table.pulls, table.means, table.variances).shrunk_means]
    if len(table.names) == 5:
        found = [[each.min(), each.max()] for each in found]
    assert np.array(found) == pytest.approx(np.array([observed, shrunk]), abs=1e-6)
    assert advice.chance_equal == pytest.approx(equal, abs=min(1e-6, equal / 30))
    assert (advice.control, advice.doubts) == ("control", ())


def test_asos_without_variances(real_data):
    path = real_data / "asos_five_experiments.csv"
    with pytest.raises(InputError, match="'variance' is empty"):
        advise(path, where={"experiment_id": "3b4300", "metric_id": 4})
    with pytest.raises(InputError, match="'metric_id' holds 4 values"):
        advise(path, where={"experiment_id": "3b4300"})
    assert advise(path, where={"experiment_id": "3b4300", "metric_id": 1}).arms.pulls[0] == 536_020
