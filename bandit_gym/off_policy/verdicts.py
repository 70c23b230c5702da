"""The rows of an evaluation's two tables: each estimate, each difference, and the verdicts."""

import math
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.data.files.names import quoted
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.inference.estimates import mean_of
from bandit_gym.inference.intervals import margin
from bandit_gym.inference.off_policy import ROUNDING_OF_PROPENSITIES
from bandit_gym.inference.skewed_means import ALPHA, Range
from bandit_gym.off_policy.estimating import Estimates, Mean
from bandit_gym.off_policy.policies import LOGGED

DIFFERENCES = ["policy", "estimator", "versus", "difference", "se", "low", "high", "verdict"]
UNDECIDED = "cannot tell"
NO_RANGE: dict[str, Any] = Range()._asdict()


class Comparison:
    """Takes one policy at a time, since each one's terms are as long as the log."""

    def __init__(
        self, log: DecisionLog, versus: str, base: Estimates, count: int, better: str
    ) -> None:
        self.log, self.versus, self.base, self.limits = log, versus, base, log.outcomes.limits
        self.alpha = ALPHA / max(count, 1)
        """By Bonferroni's rule, the ranges of all the differences hold together."""
        self.words = (
            {1: "better", -1: "worse"} if better == "higher" else {1: "worse", -1: "better"}
        )
        self.base_means = self.means_of(base)
        self.summary: list[dict[str, Any]] = []
        self.differences: list[dict[str, Any]] = []
        self.reasons, self.doubts = list(base.reasons), list(base.doubts)

    def means_of(self, found: Estimates) -> dict[str, Mean]:
        means = {name: found.mean(name, self.log) for name in found.terms}
        if "dr" in means:
            means["dr"] = means["dr"]._replace(value=self.limits.nearest(means["dr"].value))
        return means

    def add(self, label: str, found: Estimates) -> None:
        means = self.base_means if found is self.base else self.means_of(found)
        self.reasons += found.reasons
        self.doubts += found.doubts
        if found is not self.base:
            rows = self.differences_of(label, found, means)
            if self.is_luck_of_one_run(label, found, means, rows[0]):
                rows = [row | NO_RANGE | {"verdict": UNDECIDED} for row in rows]
            self.differences += rows
        for name, mean in means.items():
            row = {"policy": label, "estimator": name, "value": mean.value}
            self.summary.append(
                row | _cells(mean, mean.range(self.limits)) | found.support._asdict()
            )

    def differences_of(
        self, label: str, found: Estimates, means: dict[str, Mean]
    ) -> list[dict[str, Any]]:
        weights = [found.support.max_weight, found.support.mean_weight]
        is_logger = "dr" in means and np.allclose(weights, 1, 0, ROUNDING_OF_PROPENSITIES)
        rows: list[dict[str, Any]] = []
        for name, mean in means.items():
            base, gap = (
                self.base_means[self.base.match(name)],
                found.mean(name, self.log, self.base),
            )
            least, most = base.range(self.limits, self.alpha)
            ends = gap.range(Range(self.limits.low - most, self.limits.high - least), self.alpha)
            rounding, value = 1e-12 * abs(base.value), mean.value - base.value
            side = (ends.low > rounding) - (ends.high < -rounding)
            verdict = self.words.get(side, UNDECIDED)
            if rows and verdict != rows[0]["verdict"]:
                verdict = UNDECIDED  # or each estimator would be one more chance of a false one
            row = {"policy": label, "estimator": name, "versus": self.versus}
            rows.append(
                row
                | {"difference": 0.0 if abs(value) < rounding else value, **_cells(gap, ends)}
                | {"verdict": "same" if is_logger and self.versus == LOGGED else verdict}
            )
        return rows

    def is_luck_of_one_run(
        self, label: str, found: Estimates, means: dict[str, Mean], row: dict[str, Any]
    ) -> bool:
        """An agent may settle on a good action in one run, and on a bad one in the next."""
        pairs = (found, means), (self.base, self.base_means)
        if row["verdict"] not in self.words.values() or not any(each.reruns for each, _ in pairs):
            return False
        ours, theirs = (
            each.reruns() if each.reruns else next(iter(own.values())).value for each, own in pairs
        )
        gaps = math.copysign(1, row["low"]) * np.subtract(ours, theirs)
        gap, error = mean_of(gaps)
        if gap > margin(error, len(gaps)):
            return False
        self.reasons.append(
            f"One replay shows {quoted(label)} to be {row['verdict']}, but {len(gaps)} more do not "
            "confirm it, so its difference has no range. What an agent earns here depends on its "
            "early luck. Try a longer log, or an agent that explores more."
        )
        return True

    def tables(self, *, has_doubt: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        summary = pd.DataFrame(self.summary)
        differences = pd.DataFrame(self.differences, columns=DIFFERENCES)
        if has_doubt:
            return summary.assign(**NO_RANGE), differences.assign(**NO_RANGE, verdict=UNDECIDED)
        return summary, differences

    def has_any_range(self) -> bool:
        return any(not math.isnan(row["low"]) for row in self.summary)


def _cells(mean: Mean, ends: Range) -> dict[str, float]:
    return {"se": mean.error, "low": ends.low, "high": ends.high}
