"""Arms whose means differ only by rounding are all best. Real gaps stay, however small."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from support import make, race

THIRDS = [0.3, 0.1 + 0.2, 0.7 - 0.4]


def log_of(**rewards):
    return pd.DataFrame(rewards).melt(var_name="arm", value_name="reward")


TIED = [
    ("Gaussian", {"means": THIRDS, "shuffle": True}),
    ("Bernoulli", {"means": THIRDS}),
    ("Parametric", {"means": [THIRDS]}),
    ("Data", {"data": log_of(a=[0.1, 0.2, 0.6] * 6, b=[0.2, 0.4] * 9, c=[0.3] * 18)}),
    ("Data", {"data": log_of(a=[0.1, 0.2, -0.3] * 9, b=[0.0] * 27), "shuffle": True}),
    ("Linear", {"features": [[0, 0, 0], [0.1, 0.2, -0.3]], "theta": [1, 1, 1]}),
    ("Classification", {"rewards": [[0.3, [0.2, 0.4], [0.1, 0.2, 0.6]]] * 3}),
    ("Table", {"data": pd.DataFrame([THIRDS] * 30, columns=list("abc"))}),
]


@pytest.mark.filterwarnings("ignore::bandit_gym.DataWarning")
@pytest.mark.parametrize(("name", "arguments"), TIED, ids=[name for name, _ in TIED])
def test_all_tied_arms_are_best(name, arguments):
    as_written = {"means": "observed"} if name == "Data" else {}
    env = make(f"Bandit-{name}-v0", horizon=30, **arguments | as_written)
    env.reset(seed=0)
    infos = [env.step(step % env.action_space.n)[4] for step in range(30)]
    assert {(info["is_best"], info["best_arm"]) for info in infos} == {(True, 0)}
    assert name == "Table" or infos[-1]["cumulative_regret"] == 0


def test_the_vector_env_has_the_same_ties():
    envs = gym.make_vec("Bandit-Gaussian-v0", 3, means=THIRDS)
    envs.reset(seed=0)
    info = envs.step([0, 1, 2])[4]
    assert info["is_best"].all()
    assert not info["best_arm"].any()


def test_long_sums_in_different_orders_tie_compiled_and_plain():
    rising = np.repeat([0.1, 0.2, 0.6], 1000)
    table = pd.DataFrame({"up": rising, "flat": 0.3, "down": rising[::-1]})
    for arm in range(3):
        env = make("Bandit-Table-v0", data=table)
        env.reset(seed=0)
        last = [env.step(arm) for _ in table.index][-1][4]
        assert (last["is_best"], last["best_arm"]) == (True, 0)
    settings = {"env_kwargs": {"data": pd.DataFrame([THIRDS] * 30, columns=list("abc"))}, "runs": 2}
    for compile in (True, False):
        results = race("Bandit-Table-v0", ["random"], compile=compile, **settings)
        assert results.summary["best_arm_share"][0] == 1


@pytest.mark.parametrize("means", [[1e-30, 2e-30], [1e12, 1e12 + 0.5], [0, 1e-9, -1e12]])
def test_real_gaps_are_no_ties(means):
    table = pd.DataFrame([means] * 30).add_prefix("arm ")
    for env in (
        make("Bandit-Gaussian-v0", means=means),
        make("Bandit-Table-v0", data=table, keep_rows=29),
    ):
        env.reset(seed=0)
        last = [env.step(0) for _ in range(30)][-1][4]
        assert (last["is_best"], last["best_arm"]) == (False, 1)
