"""Other people's files give the values worked out for them, with no help."""

import numpy as np
import pytest

from bandit_gym.data import read_arms, read_examples, read_rounds


@pytest.mark.parametrize(
    ("contest", "arms", "best", "average"),
    [
        (509, 27, 0.488636, 0.311512),
        (559, 138, 0.277412, 0.139500),
        (691, 3660, 0.565042, 0.108555),
    ],
)
def test_captions(real_data, contest, arms, best, average):
    table = read_arms(next(real_data.glob(f"caption_{contest}*")))
    assert len(set(table.names)) == arms
    assert (table.means.max(), table.means.mean()) == pytest.approx((best, average), abs=1e-6)


def test_headlines(real_data):
    table = read_arms(real_data / "headline-experiment-impressions.csv")
    assert table.names == ("1", "2", "3", "4")
    assert table.means.tolist() == [40 / 3756, 24 / 3694, 38 / 3763, 17 / 3737]


def test_ads(real_data):
    assert read_rounds(real_data / "Ads_CTR_Optimisation.csv").rewards.sum(axis=0).max() == 2695


def test_stocks(real_data):
    returns = read_rounds(real_data / "djia.csv", values="price").rewards
    assert returns.shape == (506, 30)
    assert returns.sum(axis=0).max() == pytest.approx(0.344120, abs=1e-6)


def test_electricity(real_data):
    table = read_rounds(real_data / "opera_experts.csv", truth=real_data / "opera_targets.csv")
    assert np.sqrt(-table.rewards.mean(axis=0)) == pytest.approx([1479.8, 1697.6, 2334.4], abs=0.05)


def test_mushrooms(real_data):
    table = read_examples(real_data / "mushrooms.csv", label="type")
    assert (table.classes, table.features.shape) == (("e", "p"), (8124, 117))
    assert (table.features.sum(axis=1) == 22).all()
