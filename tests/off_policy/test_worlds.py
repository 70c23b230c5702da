"""On logs with a known truth, ranges cover, verdicts are seldom false, and gains are found."""

import math

import pytest
from off_policy import worlds

pytestmark = pytest.mark.long

LOGS = 600
# For each world, a gain and the share of logs that must find it.
POWER = {
    worlds.plain: (0.06, 0.85),
    worlds.rare_failures: (-0.05, 0.85),
    worlds.rare_successes: (0.02, 0.85),
    worlds.heavy_tail: (1, 0.85),
    worlds.repeated_users: (0.07, 0.8),
    worlds.twenty_policies: (0.08, 0.8),  # the power of a z-test at 5% / 20: Φ(3.88 - 3.02)
    worlds.thompson_logger: (-0.05, 0.1),
    worlds.ramped_launch: (0.06, 0.7),
    worlds.confident_ranker: (0.12, 0.8),
    worlds.clipped_ranker: (0.12, 0.8),
    worlds.forty_shops: (0.2, 0.6),
    worlds.whales: (0.6, 0.85),
    worlds.users_with_tastes: (0.09, 0.85),
    worlds.replayed: (0.1, 0.85),
    worlds.replayed_rare_failures: (-0.03, 0.85),
}


def margin(share, logs):
    """Two standard errors."""
    return 2 * math.sqrt(share * (1 - share) / logs)


@pytest.mark.parametrize("world", POWER)
def test_ranges_cover_and_verdicts_are_true(world):
    found = worlds.measure(world, 0, LOGS)
    assert found.covered >= 0.93
    assert found.impossible == 0
    assert found.shown >= 0.98
    if world is not worlds.thompson_logger:  # whose policy is really worse
        assert found.verdicts <= 0.05 + margin(0.05, LOGS)
    if world is worlds.plain:
        assert found.width <= 1.25 * 2 * 1.96 * math.sqrt(0.2 * 0.8 / 600)
        assert found.doubted == 0


@pytest.mark.parametrize("world", POWER)
def test_a_real_gain_is_found(world):
    gain, power = POWER[world]
    assert worlds.measure(world, gain, 100, seed=1).right >= power - margin(power, 100)


def test_an_agent_that_settles_by_luck_gets_no_verdict():
    assert worlds.measure(worlds.replayed_lock_in, 0, 100).verdicts <= 0.05 + margin(0.05, 100)
