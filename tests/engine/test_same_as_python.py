"""Compiled code draws and computes as Python does, in small agents that nobody wrote by hand."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from engine import differential
from engine.agent_files import agent_file, pulls
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support import race

from bandit_gym import AgentError

LEAVES = [
    *("self.t", "0.37", "SCALE", "self.step", "TABLE[self.t % 3]", "self.totals.max()"),
    *("self.totals[self.t % 10]", "self.rng.random()", "self.rng.normal(0.0, 2.0)"),
    *("self.rng.beta(0.005, 0.005)", "self.rng.integers(0, 7)", "self.rng.gamma(0.3)"),
]
FORMS = ["({} + {})", "({} * {})", "({} - {})", "max({}, 1.0 * {})", "({} % (1 + abs({})))"]
FORMS += ["({} // (2 + abs({})))", "math.sqrt(abs({} + {}))", "helper({}, {})"]
TERMS = st.sampled_from(LEAVES)
for _ in range(2):
    TERMS = st.builds(str.format, st.sampled_from(FORMS), TERMS, TERMS)
PRELUDE = """
    import math
    SCALE, TABLE = 1.5, np.array([0.1, -2.0, 3.0])
    def helper(a, b): return a / 2 if a > b else b + SCALE
    class Base: step = 3
"""
OUTSIDE = ["", "", "global SCALE; SCALE = rng.random()", "TABLE[1] = rng.random()"]


@settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(TERMS, TERMS, st.sampled_from(OUTSIDE))
def test_a_generated_agent_pulls_the_same_every_way(tmp_path, recwarn, choice, lesson, reset):
    act, update = (
        f"int(100 * math.tanh({choice}) + self.t) % 10",
        f"self.totals[action] = reward + math.tanh({lesson})",
    )
    agent = agent_file(tmp_path, PRELUDE, "Base", reset, act, update)
    plain = pulls(agent, horizon=600, runs=3, compile=False)
    recwarn.clear()
    for jobs in (1, 2):
        assert pulls(agent, horizon=600, runs=3, jobs=jobs) == plain
    assert all(reset and re.search("which (changes|is put back)", str(w.message)) for w in recwarn)


ONCE_DIFFERENT = [
    *(
        f"return ({each}) % 1009"
        for each in ("i * j * j", "(j << 57) + (j << 57)", "-i - i - j", "i**2")
    ),
    *(f"return ({each}) % 1009" for each in ("i << j % 70", "i >> j % 70", "sum([j << 57] * 2)")),
    *(f"return {each}(x) % 1009" for each in ("int", "round", "math.floor")),
    *(f"return round({each}, 2)" for each in ("x", "self.v[0]")),
    *(f"return {each}" for each in ("i / j", "i > float(i)", "math.acos(x)", "x**-1")),
    "return (self.v[0] > 0) + (self.v[1] > 0)",
    "if x > y:\n            z = x\n        return z",
    "self.n[0] = x; return 0",
    "z = x; z **= 7; return z",
    "return rng.poisson(10.0, 5000).sum()",
    "return rng.negative_binomial(10, 0.5, 5000).sum()",
    "return rng.integers(i % 9) + sorted(self.items)[1]",
    "return rng.gamma(x) + rng.standard_gamma(y) + rng.zipf(1.5 + abs(x))",
    "return math.gamma(x) + math.lgamma(2.5) + math.hypot(x, i)",
    "self.n[:] = (self.n << i % 70) ** (j % 5 - 1); return np.median(self.v)",
    "self.n[:] = self.n**3; return np.power(i, 5) % 1009",
    "return rng.integers(-7, 2**62 if j > 30 else 2**32 - 7) % 1009",
    "return rng.integers(i, i + j % 2) % 1009",
    "self.w[:] = np.arcsin(np.clip(self.v, x, y)); return 0",
    *(f"return rng.{each}" for each in ("normal(1, x * 0)", "gamma(x * 0)", "uniform(0, x * 0)")),
    "return x ** (self.n[1] % 9)",
    "k = self.n[1] if i > j else j; return abs(k) ** 0.7",
    "return 2 ** -(self.n[0] % 3)",
    "return self.items[1] in self.items",
    "return self.items.count(self.items[1])",
    "return (x, i) == (x, i)",
    "return self.items != self.items[:]",
    "self.items.sort(); return 0",
    "self.items.sort(key=lambda k: -k); return 0",
    "return sorted(range(9), key=lambda k: (self.v[k], k), reverse=True)[4]",
    "return sorted([(self.v[k], k) for k in range(9)])[4][1]",
]
NEVER_LEFT_TO_PYTHON = [
    "self.w -= self.w[::-1]; self.v[1:] *= self.v[:-1]; self.w[:] = self.w[::-1]; return 0",
    "np.subtract(self.w, self.w[::-1], self.w); np.exp(self.w, out=self.v); return 0",
    "k = self.n[1] % 99; self.items += [0.9**k, (k + 1) ** -0.7, k**0.5]; return 0",
    "k = self.n[1] % 9; self.items += [math.pow(0.9, k), 0.9 ** int(k)]; return 0.9 ** (j % 99)",
    "return [0.9**k for k, _ in enumerate(self.v)][i % 9]",
    "self.w[0] = rng.random(); return self.w[0] ** (self.n[1] % 99)",
]


def test_each_construct_that_once_differed_has_pythons_result_or_is_left_to_python():
    counts = Counter()
    assert list(differential.differences(ONCE_DIFFERENT, random.Random(0), counts)) == []
    assert not counts["refused"]
    assert counts["compared"] > 4 * counts["left to Python"] > 0


def test_overlapping_arrays_and_plain_powers_of_numpys_integers_stay_compiled():
    counts = Counter()
    assert list(differential.differences(NEVER_LEFT_TO_PYTHON, random.Random(0), counts)) == []
    assert set(counts) == {"compared"}


def test_a_local_that_is_never_set_is_refused_at_a_line_of_the_users(capsys):
    body = "if 3 < -7:\n            z = x\n        return z"
    assert list(differential.differences([body], random.Random(0), Counter())) == []
    assert "generated.py, line 8: 'z' is set only in a branch" in capsys.readouterr().out


def test_generated_methods_have_pythons_results():
    counts = Counter()
    assert list(differential.differences_for(0, counts, methods=12)) == []
    assert counts["compared"] > 1000


@pytest.mark.parametrize(
    ("update", "error"),
    [
        ("self.totals[0] = int(np.inf if self.t == 701 else 0.0)", "OverflowError"),
        ("self.totals[0] = int(np.nan if self.t == 701 else 0.0)", "ValueError"),
        ("if self.t < 701: z = 1\n        self.totals[0] = z", "UnboundLocalError"),
    ],
)
def test_a_late_error_of_pythons_is_raised(tmp_path, update, error):
    with pytest.raises(AgentError, match=f"(?s)round 701.*{error}"):
        pulls(agent_file(tmp_path, update=update), horizon=702)


@pytest.mark.parametrize("size", [0.005, 1e-5])
def test_thompson_with_a_tiny_prior(size):
    arguments = {"env_kwargs": {"alpha": size, "beta": size}, "runs": 30, "record": True}
    fast, plain = (
        race("Bandit-BernoulliPrior-v0", ["thompson"], compile=how, **arguments).actions
        for how in (True, False)
    )
    np.testing.assert_equal(fast, plain)


def test_draws_that_numba_makes_otherwise_are_numpys(tmp_path):
    draws = "self.rng.beta(a=0.005, b=1e-3, size=3).sum() + self.rng.wald(0.005, 1e-120) * 1e120"
    agent = agent_file(tmp_path, act=f"int(7 * ({draws})) % 10")
    assert pulls(agent, horizon=900) == pulls(agent, horizon=900, compile=False)


def test_a_beta_draw_has_numpys_last_digits_on_each_side_of_one(tmp_path):
    draw = "self.rng.beta(SHAPES[self.t % 5], SHAPES[self.t // 5 % 5])"
    prelude = "SHAPES = np.array([0.002, 0.6, 1.0, 1.01, 900.0])"
    agent = agent_file(tmp_path, prelude, act=f"int(2**53 * {draw}) % 10")
    assert pulls(agent, horizon=5000) == pulls(agent, horizon=5000, compile=False)


@pytest.mark.parametrize("draw", ["beta(700.0 - self.t, 1)", "normal(scale=699 - self.t)"])
def test_a_parameter_that_numpy_refuses_is_refused(tmp_path, draw):
    with pytest.raises(AgentError, match=r"(?s)round 701.*ValueError"):
        pulls(agent_file(tmp_path, act=f"int(self.rng.{draw} > 0.5)"), horizon=702)
