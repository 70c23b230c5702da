"""The confidence sequences that suit a table: of rates or real rewards, in total or by day."""

import numpy as np
from numpy.typing import ArrayLike

from bandit_gym.data.forms.arm_table import ArmTable
from bandit_gym.inference.hierarchical import reward_variances
from bandit_gym.inference.sequences import (
    OUTWARDS,
    Counts,
    log_evidence,
    normal_radius,
    rate_difference_sequence,
    rate_sequence,
)
from bandit_gym.inference.within_days import differences_within_days
from bandit_gym.protocol import Floats


class Comparisons:
    def __init__(self, table: ArmTable) -> None:
        self.table, self.pulls = table, table.pulls.astype(np.float64)
        self.everyone = np.arange(len(table.names))

    def sequences(self, alpha: float) -> Floats:
        """A row of lower ends and a row of upper ends, for the arms' means."""
        if self.table.is_rate:
            return rate_sequence(self._counts(self.everyone), alpha)
        return self.table.means + OUTWARDS * self._radius([self.everyone], alpha)

    def differences(self, versus: int, alpha: float) -> Floats:
        """Rows of estimates, lower ends and upper ends, for each arm's mean minus that arm's."""
        if self.table.days is None:
            return self._in_total(self.everyone, versus, alpha)
        estimates, radii = differences_within_days(self.table.days, versus, alpha)
        ends = np.where(np.isnan(estimates), 0, estimates) + OUTWARDS * radii
        found = np.vstack([estimates, ends.clip(-1, 1) if self.table.is_rate else ends])
        # Two arms that never paid show no spread, which must not pass for certainty.
        silent = np.flatnonzero((radii == 0) & (self.everyone != versus))
        if len(silent):
            totals = self._in_total(silent, versus, alpha)
            found[1:, silent] = estimates[silent] + totals[1:] - totals[0]
        return found

    def beats_all(self, leader: int, alpha: float) -> bool:
        """Any pair could have come out on top, so all pairs share `alpha`."""
        n_arms = len(self.everyone)
        level, rivals = alpha / (n_arms * (n_arms - 1) / 2), np.delete(self.everyone, leader)
        if self.table.days is not None:
            return bool((self.differences(leader, level)[2, rivals] < 0).all())
        if not self.table.is_rate:
            return bool((self._in_total(rivals, leader, level)[2] < 0).all())
        # Whether 0 is outside a sequence is quicker to find than the sequence's ends.
        evidence = log_evidence(self._counts(rivals), self._counts([leader]), np.zeros(1))
        is_ahead = self.table.means[rivals] < self.table.means[leader]
        return bool((is_ahead & (evidence >= -np.log(level))).all())

    def _in_total(self, arms: ArrayLike, versus: int, alpha: float) -> Floats:
        arms = np.asarray(arms)
        estimates = self.table.means[arms] - self.table.means[versus]
        if self.table.is_rate:
            ends = rate_difference_sequence(self._counts(arms), self._counts([versus]), alpha)
        else:
            ends = estimates + OUTWARDS * self._radius([arms, np.full_like(arms, versus)], alpha)
        return np.vstack([estimates, ends])

    def _counts(self, arms: ArrayLike) -> Counts:
        successes, failures = counts_of(self.table)
        return Counts(successes[np.asarray(arms)], failures[np.asarray(arms)])

    def _radius(self, groups: ArrayLike, alpha: float) -> Floats:
        variances = reward_variances(self.pulls, self.table.variances)
        return normal_radius(self.pulls[np.asarray(groups)], variances[np.asarray(groups)], alpha)


def counts_of(table: ArmTable) -> Counts:
    successes = np.rint(table.means * table.pulls)
    return Counts(successes, table.pulls.astype(np.float64) - successes)
