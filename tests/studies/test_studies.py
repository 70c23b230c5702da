"""Each study holds on a correct build, and fails on a planted fault."""

import math

import numpy as np
import pandas as pd
import pytest

import agents
from agents.models.posteriors import GridPosterior
from bandit_gym import theory
from bandit_gym.race.execute.executors import Executor
from bandit_gym.studies import claims, concentration, elimination
from bandit_gym.studies.lab import Lab
from bandit_gym.theory.limits import ucb_width


def scaled(function, factor):
    return lambda *arguments: factor * function(*arguments)


def timid_bonus(self, pulls):
    return 3 * self.sigma * math.sqrt(2 * self.level / pulls)


def no_bonus(self, pulls):
    return 0.0


def most_likely_row(self):
    return int(self.means[self.surprises.argmin()].argmax())


def stale_leader(rounds):
    return rounds == 2


def uniform_design(arms, tolerance, solve=theory.g_optimal_design):
    return solve(arms, 1.0)


def ignoring_the_rewards(self, observation, action, reward, next_observation):
    pass


# For each study: what is replaced, by what, and words of the claim that must then fail.
FAULTS = {
    "two-arms": (agents.UCB, "bonus", timid_bonus, "under its bound"),
    "three-arms": (agents.UCB, "bonus", timid_bonus, "under its bound"),
    "ucb-bound": (agents.UCB, "bonus", timid_bonus, "pulls at gap"),
    "etc-sweep": (agents.ETC, "pulls_per_arm", lambda self, problem: self.given_m // 2, "wrongly"),
    "etc-rate": (agents.MOSS, "bonus", no_bonus, "moss's log-log slope"),
    "anytime": (agents.AnytimeUCB, "level", lambda self, t: 4 * math.log(t), "than anytime-ucb"),
    "doubling": (agents.Doubling, "epoch_after", lambda self, epoch: 5 * epoch, "geometric epochs"),
    "elimination": (elimination, "phase_length", lambda j, n, horizon: 2**j, "ever lost"),
    "bayes-regret": (GridPosterior, "best_of_a_draw", most_likely_row, "as often as it is best"),
    "testing-limit": (theory, "error_floor", scaled(theory.error_floor, 2), "exp(-KL) / 4"),
    "concentration": (concentration, "ucb_width", scaled(ucb_width, 0.5), "some interval"),
    "peeling": (theory, "peeling_bound", lambda t, beta, delta: delta**beta, "peeling bound"),
    "kiefer-wolfowitz": (theory, "g_optimal_design", uniform_design, "g = d"),
    "hedge-bound": (agents.Hedge, "update", ignoring_the_rewards, "adaptive losses"),
    "hedge-cover": (agents.Hedge, "update", ignoring_the_rewards, "within ε"),
    "online-erm": (agents.LazyFTL, "is_due", staticmethod(stale_leader), "log₂ T times"),
}


def failures(study):
    findings = Lab(study, seed=0, executor=Executor(), small=True).conduct()
    assert findings.claims
    assert np.isfinite(findings.numbers["value"]).all()
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in findings.figure.axes)
    return [claim.text for claim in findings.claims if not claim.holds]


@pytest.mark.parametrize("study", FAULTS)
def test_a_study_holds_until_a_fault_is_planted(study, monkeypatch):
    assert failures(study) == []
    *fault, words = FAULTS[study]
    monkeypatch.setattr(*fault)
    assert any(words in text for text in failures(study))


def test_the_command_writes_verdicts_and_fails_with_a_claim(command, tmp_path, monkeypatch):
    assert command("study", "kiefer-wolfowitz", "--out", "out", "--seed", 3)[0] == 0
    monkeypatch.setattr(*FAULTS["testing-limit"][:3])
    for _ in range(2):
        status, printed, _ = command("study", "testing-limit", "--out", "out")
    verdicts = pd.read_csv(tmp_path / "out" / "verdicts.csv", dtype=str)
    assert (status, printed.count("FAILS")) == (1, 1)
    assert list(verdicts) == ["study", "claim", "measured", "predicted", "holds"]
    assert dict(verdicts.value_counts(["study", "holds"])) == {
        ("kiefer-wolfowitz", "true"): 7,
        ("testing-limit", "true"): 5,
        ("testing-limit", "false"): 1,
    }
    assert {path.suffix for path in (tmp_path / "out" / "testing-limit").iterdir()} == {
        ".png",
        ".csv",
    }


def test_an_unknown_study_is_refused(command, tmp_path):
    status, _, errors = command("study", "pealing")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "did you mean 'peeling'" in errors


def test_tolerances_come_from_the_standard_error():
    near, far = claims.Estimate(14, 1), claims.Estimate(15, 1)
    assert [claims.equals("", each, 10).holds for each in (near, far)] == [True, False]
    assert [claims.at_most("", each, 10).holds for each in (near, far)] == [True, False]
    assert [claims.above("", each, 10).holds for each in (near, far)] == [False, True]
    # No hits have no standard error, yet they fit a small chance and refute a larger one.
    assert [claims.equals("", claims.Share(0, 1000), p).holds for p in (1e-3, 0.02)] == [
        True,
        False,
    ]


def test_the_exact_chance_of_crossing():
    assert theory.crossing_chance(10_000, 2, 0.05) == pytest.approx(0.0090804, abs=5e-8)
    assert theory.peeling_bound(124, 5, 0.1) == pytest.approx(0.3)
