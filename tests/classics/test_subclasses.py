"""A subclass that changes an index agent's formula pulls by its own."""

import numpy as np
import pytest
from support import race

from bandit_gym import compiled
from bandit_gym.agents import KLUCB, UCB, UCB1
from bandit_gym.catalog import class_named

NAMES = ["ucb", "moss", "greedy", "ucb1", "anytime-ucb", "kl-ucb", "ada-ucb", "ucb-v", "ucb1-tuned"]
NAMES += ["bayes-ucb", "imed"]


def pulls_of(agent, compile=False, **settings):
    settings |= {"env_kwargs": {"means": [0.2, 0.5, 0.9]}, "horizon": 150, "runs": 1}
    results = race("Bandit-Bernoulli-v0", {"it": agent}, record=True, compile=compile, **settings)
    return results.actions["it"][0]


def in_turn(base):
    """Its index of an idle arm jumps with the other arms' pulls, which no shortcut foresees."""

    @compiled
    class InTurn(base):
        def index(self, arm):
            return 100.0 * (self.pulls.sum() % self.n_arms == arm)

    return InTurn()


@pytest.mark.parametrize("name", NAMES)
def test_an_overridden_index_decides_every_pull_after_the_first_sweep(name):
    assert pulls_of(in_turn(class_named(name)))[3:].tolist() == [0, 1, 2] * 49


@pytest.mark.parametrize("base", [UCB, pytest.param(UCB1, marks=pytest.mark.long)])
def test_it_does_so_compiled(base):
    assert pulls_of(in_turn(base), compile=True)[3:].tolist() == [0, 1, 2] * 49


@pytest.mark.parametrize("name", [*NAMES, "epsilon-greedy", "glr-klucb", "horizon-ucb", "sw-ucb"])
@pytest.mark.parametrize("delay", [0, 4])
def test_an_override_that_changes_nothing_changes_no_pull(name, delay):
    class Same(class_named(name)):
        def index(self, arm):
            return super().index(arm)

    np.testing.assert_equal(pulls_of(Same(), delay=delay), pulls_of(name, delay=delay))


def test_an_overridden_upper_bound_is_not_cut_short_by_the_bases_floor():
    class Fewest(KLUCB):
        def upper_bound(self, mean, pulls, level):
            return -pulls

    assert np.bincount(pulls_of(Fewest())).tolist() == [50] * 3
