"""The hierarchical models against exact values from an independent implementation."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import betaln

from bandit_gym import InputError
from bandit_gym.data import read_arms
from bandit_gym.inference.hierarchical import normal_model, rate_model, reward_variances
from bandit_gym.tasks.finished_test import model_of
from bandit_gym.tasks.resampled import Data

HEADLINES = [40, 24, 38, 17], [3756, 3694, 3763, 3737]


def of_rates(successes, pulls):
    return rate_model(successes, np.subtract(pulls, successes))


@pytest.mark.parametrize(
    ("table", "chance_equal", "shrunk"),
    [
        (([40, 50], [1000, 1000]), 21.46, [4.270, 4.795]),
        (([0, 3], [20, 25]), 9.58, [2.592, 11.146]),
        (HEADLINES, 2.49, [1.005, 0.690, 0.964, 0.542]),
    ],
)
def test_rates_in_percent(table, chance_equal, shrunk):
    model = of_rates(*table)
    assert 100 * model.chance_equal == pytest.approx(chance_equal, abs=0.005)
    assert 100 * model.shrunk_means == pytest.approx(shrunk, abs=0.0005)


def test_real_rewards():
    model = normal_model([1000, 500], [1, 1.3], [4, 9])
    assert model.chance_equal == pytest.approx(0.084256, abs=5e-7)
    assert model.shrunk_means == pytest.approx([1.022049, 1.229949], abs=5e-7)


@pytest.mark.parametrize("successes", [[0, 0], [0, 7], [7, 7]])
def test_the_grid_holds_the_long_tails_of_a_table_with_no_successes_or_no_failures(successes):
    wins, losses = np.array(successes), 7 - np.array(successes)

    def evidence(kappa):
        def density(angle):  # under Beta(1/2, 1/2), arcsin(sqrt(c)) is uniform
            c, rest = np.sin(angle) ** 2, np.cos(angle) ** 2
            if kappa == np.inf:
                return c ** wins.sum() * rest ** losses.sum()
            a, b = kappa * c, kappa * rest
            return np.exp(np.sum(betaln(a + wins, b + losses) - betaln(a, b)))

        return integrate.quad(density, 0, np.pi / 2, epsabs=0, epsrel=1e-6)[0]

    kappas = 7 * 10 ** (np.arange(-60, 21) / 10)
    x = np.sqrt(7 / kappas) / 5
    differ = 0.9 * np.average([evidence(each) for each in kappas], weights=x / (1 + x**2))
    equal = 0.1 * evidence(np.inf)
    assert rate_model(wins, losses).chance_equal == pytest.approx(equal / (equal + differ), 1e-4)


@pytest.mark.parametrize("pulls", [10**7, 10**12])
def test_rates_from_huge_counts_agree_with_the_normal_model(pulls):
    rates = 0.04 + np.tile([0, 1, 2.5], 10) * np.sqrt(0.04 * 0.96 / pulls)
    counted = of_rates(np.rint(rates * pulls), [pulls] * 30)
    normal = normal_model([pulls] * 30, rates, rates * (1 - rates))
    assert counted.chance_equal == pytest.approx(normal.chance_equal, rel=0.01)
    assert np.diff(counted.shrunk_means) == pytest.approx(np.diff(normal.shrunk_means), rel=0.01)


@pytest.mark.parametrize(
    "model",
    [of_rates([0, 3], [20, 25]), normal_model([1000, 500, 1], [1, 1.3, 9], [4, 9, np.nan])],
    ids=["rates", "real"],
)
def test_worlds_average_to_the_exact_values(model):
    worlds = model.draw(np.random.default_rng(0), 40_000)
    assert (abs(worlds.mean(axis=0) - model.shrunk_means) < 4 * stats.sem(worlds)).all()
    equal = int((np.ptp(worlds, axis=1) == 0).sum())
    assert stats.binomtest(equal, len(worlds), model.chance_equal).pvalue > 1e-4


def test_equal_arms_share_the_posterior_of_their_pooled_pulls():
    rng = np.random.default_rng(0)
    for model, pooled in [
        (of_rates([40, 50], [1000, 1000]), stats.beta(90.5, 1910.5)),
        (normal_model([100, 100], [1, 1.2], [4, 4]), stats.norm(1.1, np.sqrt(4 / 200))),
    ]:
        worlds = model.draw(rng, 20_000)
        assert stats.kstest(worlds[np.ptp(worlds, axis=1) == 0, 0], pooled.cdf).pvalue > 1e-4


def test_an_arm_with_no_sales_or_one_pull_takes_the_pooled_variance():
    found = reward_variances(np.array([11, 31, 1]), np.array([0, 8, np.nan]))
    assert found.tolist() == [6, 8, 6]


@pytest.mark.parametrize(
    ("pulls", "variances", "message"),
    [
        ([5, 5], [1, np.nan], "needs a variance"),
        ([5, 5], [1, -1], "needs a variance"),
        ([5, 5], [0, 0], "no arm's rewards vary"),
        ([1, 1], [np.nan, np.nan], "only one pull"),
    ],
)
def test_a_table_that_does_not_show_its_noise_is_refused(pulls, variances, message):
    with pytest.raises(InputError, match=message):
        normal_model(pulls, [1, 2], variances)


def test_the_headline_test(real_data):
    model = Data(real_data / "headline-experiment-impressions.csv", arm="hed").model
    assert 100 * model.chance_equal == pytest.approx(2.49, abs=0.005)
    assert 100 * model.shrunk_means == pytest.approx([1.005, 0.690, 0.964, 0.542], abs=0.0005)


def test_the_open_bandit_log_as_a_finished_test(real_data):
    table = read_arms(real_data / "obd_random.csv", arm="item_id", reward="click")
    model = model_of(table, table.sample.totals)
    assert model.chance_equal == pytest.approx(0.6055, abs=5e-5)
    assert 10_000 * (table.means.max() - table.means.mean()) == pytest.approx(225.3, abs=0.05)
    worlds = model.draw(np.random.default_rng(0), 8000)
    ceilings = 10_000 * (worlds.max(axis=1, keepdims=True) - worlds).mean(axis=1)
    assert abs(ceilings.mean() - 28.8) < 4 * np.hypot(stats.sem(ceilings), 0.2)
    assert np.quantile(ceilings, 0.025) == 0
    assert stats.binomtest(int((ceilings > 159).sum()), 8000, 0.025).pvalue > 1e-4


@pytest.mark.parametrize(
    ("experiment", "shrunk", "chance_equal"),
    [
        ("591c2c", [21.029822, 21.074755], pytest.approx(0.274309, abs=5e-7)),
        ("ee6ff7", [29.234185, 30.185048], pytest.approx(1.6e-11, abs=5e-13)),
        ("b382c6", [32.266358, 32.028523, 31.705235], pytest.approx(0.042382, abs=5e-7)),
        ("b2da2e", [6.439599, 6.520182], pytest.approx(0.242340, abs=5e-7)),
    ],
)
def test_the_asos_experiments(real_data, experiment, shrunk, chance_equal):
    rows = pd.read_csv(real_data / "asos_five_experiments.csv", dtype={"experiment_id": str})
    rows = rows[(rows["experiment_id"] == experiment) & (rows["metric_id"] == 4)]
    rows = rows[rows["time_since_start"] == rows["time_since_start"].max()].sort_values(
        "variant_id"
    )
    columns = ([rows[f"{c}_c"].iloc[0], *rows[f"{c}_t"]] for c in ("count", "mean", "variance"))
    model = normal_model(*columns)
    means = model.shrunk_means
    found = means if len(means) == len(shrunk) else [means.min(), means.max()]
    assert (found, model.chance_equal) == (pytest.approx(shrunk, abs=5e-7), chance_equal)


def test_an_asos_experiment_as_a_task(real_data):
    where = {"experiment_id": "b382c6", "metric_id": 4}
    task = Data(real_data / "asos_five_experiments.csv", "shrunk", where=where)
    assert task.model.shrunk_means == pytest.approx([32.266358, 32.028523, 31.705235], abs=5e-7)
