"""A `Problem` is valid when it exists, and an argument is used or refused."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import build, gym_loop, make, race

from bandit_gym import BetaPrior, CannotPlay, GridPrior, InputError, NormalPrior, Problem


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("sigma", each) for each in (-1, None, math.nan, "1")),
        *(("n_arms", each) for each in (0, 2.5, True)),
        *(("reward_range", each) for each in ((1, 0), (1, 1), (0, 1, 2), 1, "01", (0, math.nan))),
        ("horizon", 0),
        ("context", "rows"),
        ("feedback", "Full"),
        ("action", "arms"),
        ("norm_bound", -1),
        ("prior", (1, 1)),
        ("prior", GridPrior([[0.1, 0.2, 0.3]], [1])),
    ],
)
def test_a_bad_field_is_named(name, value):
    with pytest.raises(InputError, match=name):
        Problem(**{"n_arms": 2, name: value})


@pytest.mark.parametrize(
    "make_it",
    [
        lambda: Problem(n_arms=2, context="row"),
        lambda: BetaPrior(0, 1),
        lambda: NormalPrior(0, -1),
        lambda: GridPrior([[0.5, 1.5]], [1]),
        lambda: GridPrior([[0.5, 0.5]], [0.5, 0.5]),
    ],
)
def test_parts_that_do_not_fit_are_refused(make_it):
    with pytest.raises(InputError):
        make_it()


def test_sigma_follows_the_range_unless_it_is_given():
    bounded = Problem(n_arms=3, horizon=2e3, reward_range=[-1, 4])
    assert (bounded.sigma, bounded.reward_range, repr(bounded.horizon)) == (2.5, (-1, 4), "2000")
    assert replace(bounded, horizon=5).sigma == 2.5
    assert Problem(n_arms=3, reward_range=(0, 1), sigma=1.0).sigma == 1
    assert Problem(n_arms=3, reward_range=(-math.inf, math.inf)) == Problem(n_arms=3, sigma=1)


@pytest.mark.parametrize("env_id", ["Bandit-Bernoulli-v0", "Bandit-BernoulliPrior-v0"])
@pytest.mark.parametrize(
    "name",
    [
        "thompson",
        "ucb",
        "ucb1",
        "anytime-ucb",
        "moss",
        "ada-ucb",
        "horizon-ucb",
        "ae",
        "elimination",
    ],
)
def test_sigma_changes_the_pulls(name, env_id):
    env = make(env_id, horizon=1000)
    small, large = (gym_loop(env, build(f"{name}(sigma={each})"))[0] for each in (0.01, 50))
    assert not np.array_equal(small, large)


def test_thompsons_bound_is_for_its_prior_alone():
    results = race("Bandit-BernoulliPrior-v0", ["thompson(sigma=50)"], runs=1, compile=False)
    assert results.summary["bound"].isna().all()


def test_etc_refuses_a_sigma_that_it_would_not_use():
    with pytest.raises(InputError, match="give gap too"):
        build("etc(m=5, sigma=2)")


def test_doubling_refuses_before_the_race_or_plays_to_the_end():
    settings = {"runs": 1, "compile": False}
    with pytest.raises(CannotPlay, match="last epoch has 512 pulls, and gittins needs"):
        race("Bandit-Bernoulli-v0", ["doubling(gittins)"], horizon=511, **settings)
    arguments = {"env_kwargs": {"means": [0.1] * 5}, "horizon": 30} | settings
    assert len(race("Bandit-Bernoulli-v0", ["doubling(bayes-optimal)"], **arguments).curves) == 30


@pytest.mark.parametrize(
    "words",
    [
        ["train", "--env", ""],
        ["train", "--env="],
        ["train", "--out", " "],
        ["meta-train", "--env", ""],
        ["list", ""],
    ],
)
def test_an_empty_value_is_not_the_default(command, words):
    status, _, errors = command(*words)
    assert (status, "is empty" in errors) == (2, True)


def test_an_empty_folder_name_is_not_the_current_folder():
    with pytest.raises(InputError, match="out must be the name of a folder"):
        race("Bandit-TwoArm-v0", ["ucb"], out="")


@pytest.mark.parametrize(
    ("given", "changes", "sigma"),
    [
        ({}, {"reward_range": (0, 10)}, 5),
        ({"reward_range": (0, 1)}, {"reward_range": (0, 10)}, 5),
        ({"family": "bernoulli"}, {"reward_range": (0, 10)}, 5),
        ({"reward_range": (0, 10)}, {"reward_range": None}, 1),
        ({}, {"family": "poisson"}, math.inf),
        ({"family": "poisson"}, {"family": None}, 1),
        ({"sigma": 0.1}, {"reward_range": (0, 10)}, 0.1),
        ({"sigma": 1.0}, {"reward_range": (0, 10), "sigma": 1.0}, 1),
        ({"reward_range": (0, 1)}, {"horizon": 5}, 0.5),
    ],
)
def test_a_default_sigma_follows_a_replaced_field(given, changes, sigma):
    problem = Problem(n_arms=2, **given)
    for each in (problem, pickle.loads(pickle.dumps(problem)), replace(problem, horizon=9)):
        assert replace(each, **changes).sigma == sigma
    assert Problem(n_arms=2, sigma=problem.sigma).sigma == problem.sigma
