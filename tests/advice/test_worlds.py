"""How often `advise` names a winner in simulated experiments, with equal arms and with a gain."""

from types import SimpleNamespace

import ab_worlds as worlds
import numpy as np
import pytest

from bandit_gym import advise
from bandit_gym.data import read_arms
from bandit_gym.verdicts.evidence import evidence_of

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore::bandit_gym.DataWarning")]
FOLLOWED = worlds.followed_advice, worlds.followed_advice_with_dates


def verdict_alone(data, plan=None, **reading):
    """The part of `advise` that names the winner, which takes a tenth of its time."""
    table = read_arms(data, **reading)
    winner = evidence_of(table, plan).winner
    return SimpleNamespace(winner=None if winner is None else table.names[winner])


def winners(world, lift, tests):
    rng, ask = np.random.default_rng(0), advise if world in FOLLOWED else verdict_alone
    return [worlds.winner_in(world, rng, lift, ask) for _ in range(tests)]


@pytest.mark.parametrize("world", worlds.LIFTS)
def test_equal_arms_seldom_have_a_winner(world):
    tests = 100 if world in FOLLOWED else 200
    assert tests - winners(world, 1, tests).count(None) <= 0.05 * tests


@pytest.mark.parametrize("world", [each for each in worlds.LIFTS if each is not FOLLOWED[0]])
def test_a_real_gain_is_found(world):
    found = winners(world, worlds.LIFTS[world], 60)
    assert found.count("B") >= 30
    assert set(found) <= {"B", None}


def test_five_against_six_percent_has_a_winner_in_two_weeks():
    assert winners(worlds.two_weeks, 1.2, 2000).count("B") >= 0.65 * 2000
