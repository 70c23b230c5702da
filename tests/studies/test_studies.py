"""The `study` command, and the rules by which a claim holds."""

import math

import pandas as pd
import pytest

from bandit_gym import theory
from bandit_gym.inference.estimates import Estimate, Share, mean_of, share_above, slope_of
from bandit_gym.studies.claims import check, check_each

RELATIONS = ["=", "≤", "≥", ">"]


def test_the_command_writes_verdicts_and_fails_with_a_claim(command, tmp_path, monkeypatch):
    assert command("study", "kiefer-wolfowitz", "--out", "out", "--seed", 3)[0] == 0
    monkeypatch.setattr(theory, "error_floor", lambda gap, samples: 1e-9)
    for _ in range(2):
        status, printed, _ = command("study", "testing-limit", "--out", "out")
    verdicts = pd.read_csv(tmp_path / "out" / "verdicts.csv", dtype=str)
    assert (status, printed.count("FAILS")) == (1, 1)
    assert list(verdicts) == ["study", "claim", "measured", "predicted", "holds"]
    assert dict(verdicts.value_counts(["study", "holds"])) == {
        ("kiefer-wolfowitz", "true"): 6,
        ("testing-limit", "true"): 6,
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
    def holds(relation, *values):
        return [check("", Estimate(value, 1), relation, 10).holds for value in values]

    assert holds("=", 5, 6, 14, 15) == [False, True, True, False]
    assert holds("≤", 14, 15) == holds("≥", 6, 5) == holds(">", 15, 14) == [True, False]
    # No hits have no standard error, yet they fit a small chance and refute a larger one.
    assert [check("", Share(0, 1000), "=", p).holds for p in (1e-3, 0.02)] == [True, False]


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_number_that_is_not_finite_fails_any_claim(relation, bad):
    good = Estimate(0.9 if relation == ">" else 0.5, 0.01)
    assert check("", good, relation, 0.5).holds
    for measured in (bad, good._replace(value=bad), good._replace(error=bad)):
        assert not check("", measured, relation, 0.5).holds
        for cases in ({1: good, 2: measured}, {2: measured, 1: good}):
            claim = check_each("text", cases, relation, 0.5)
            assert (claim.holds, str(claim)) == (False, "text (closest of 2: T = 2)")
    for measured in (good, Share(9, 10)):
        assert not check("", measured, relation, bad).holds


@pytest.mark.parametrize("relation", RELATIONS)
def test_one_nan_among_many_runs_fails_any_claim(relation):
    values = [0.0, 1.0] * 500 + [math.nan]
    for measured in (mean_of(values), share_above(values, 0.5)):
        assert not check("", measured, relation, 0.1 if relation == ">" else 0.5).holds


def test_a_slope_worked_on_paper():
    slope = slope_of({1: Estimate(2, 0.06), 100: Estimate(20, 0.8)})
    assert slope == pytest.approx((0.5, 0.05 / math.log(100)))


def test_the_exact_chance_of_crossing():
    assert theory.crossing_chance(10_000, 2, 0.05) == pytest.approx(0.0090804, abs=5e-8)
    assert theory.peeling_bound(124, 5, 0.1) == pytest.approx(0.3)
