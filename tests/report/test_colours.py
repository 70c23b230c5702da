"""The agents of a race differ in colour, on a light page and on a dark one."""

import itertools

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from bandit_gym.race.plan.race import plan_race
from bandit_gym.report.agent_styles import built_in_styles, styles_for
from bandit_gym.report.page import looks

USUAL = ["ucb", "etc", "ae", "elimination", "thompson", "hedge", "ppo", "a2c", "dqn", "random"]
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def distance(one, other):
    """In Oklab, where black and white are 1 apart."""
    linear = np.array([to_rgb(one), to_rgb(other)]).T ** 2.2
    return np.linalg.norm(np.diff(TO_OKLAB @ np.cbrt(TO_CONES @ linear)))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_usual_agents_keep_colours_that_are_far_apart(theme):
    assert styles_for(USUAL) == {name: built_in_styles()[name] for name in USUAL}
    colours = {each["label"]: each[theme] for each in looks(USUAL)}
    for one, other in itertools.combinations(USUAL, 2):
        assert distance(colours[one], colours[other]) > 0.09, (one, other)


@pytest.mark.parametrize("env", ["TwoArm", "Bernoulli", "Linear", "Piecewise", "Poisson"])
def test_no_two_agents_of_a_default_race_share_a_colour(env):
    labels = [each.label for each in plan_race(f"Bandit-{env}-v0", horizon=100).entries][:12]
    for theme in ("light", "dark"):
        assert len({each[theme] for each in looks(labels)}) == len(labels)


def test_of_two_agents_with_one_colour_the_default_one_keeps_it():
    styles, own = styles_for(["horizon-ucb", "mine", "ucb"]), built_in_styles()
    assert own["horizon-ucb"].color == own["ucb"].color == styles["ucb"].color
    assert len({each.color for each in styles.values()}) == 3
    assert styles["horizon-ucb"].linestyle == own["horizon-ucb"].linestyle
