"""The confidence sequences that suit a sample: of rates or real rewards, in total or by day."""

from functools import cached_property

import numpy as np

from bandit_gym.data.forms.samples import Sample
from bandit_gym.inference.dispersion import dispersion_of
from bandit_gym.inference.hierarchical import reward_variances
from bandit_gym.inference.moments import Moments
from bandit_gym.inference.odds_ratios import PRIOR_DEVIATIONS, OddsRatios
from bandit_gym.inference.sequences import KAPPA, OUTWARDS, Counts, normal_radius, rate_sequence
from bandit_gym.inference.within_days import pair_days
from bandit_gym.protocol import Floats


class Comparison:
    """Each arm's mean minus that of `versus`. A table without days is one day."""

    def __init__(self, sample: Sample, days: Moments | None, versus: int) -> None:
        self.sample, self.versus, self.has_days = sample, versus, days is not None
        self.days = days or Moments(*(each[None] for each in sample.totals))
        self.pairs = pair_days(self.days, versus)
        weights = self.pairs.weights.sum(axis=0)
        self.weights = np.where(weights > 0, weights, np.nan)
        self.estimates = self.pairs.scores.sum(axis=0) / self.weights
        self.dispersion = dispersion_of(self.pairs, sample.is_rate)

    def ends(self, alpha: float) -> Floats:
        """A row of lower ends and a row of upper ends. Arms that share no day have no bounds."""
        ends = self._of_rates(alpha) if self.sample.is_rate else self._of_amounts(alpha)
        reach = np.maximum(OUTWARDS * (ends - self.estimates), self._swing_radii(alpha))
        return np.where(
            np.isnan(self.weights), np.inf * OUTWARDS, self.estimates + OUTWARDS * reach
        )

    def signs(self, alpha: float) -> Floats:
        """1 or -1 where the sequence lies above or below 0. For rates that is quicker to find."""
        if self.sample.is_rate:
            is_clear = self._odds.log_evidence > -np.log(alpha)
            is_clear &= np.abs(self.estimates) > self._swing_radii(alpha)
        else:
            is_clear = np.sign(self.ends(alpha)).prod(axis=0) > 0
        return np.where(is_clear, np.sign(self.estimates), 0)

    @cached_property
    def _odds(self) -> OddsRatios:
        counts = counts_of(self.days)
        return OddsRatios(counts, Counts(*(each[:, [self.versus]] for each in counts)))

    def _of_rates(self, alpha: float) -> Floats:
        ends = self._odds.excess_sequence(alpha) / self.weights
        if (is_silent := self._odds.rarer == 0).any():
            # Two arms that never paid show no difference, which must not pass for certainty.
            unseen = rate_sequence(Counts(np.zeros(1), np.nan_to_num(self.weights)), alpha)[1]
            ends = np.where(is_silent, OUTWARDS * unseen, ends)
        return ends

    def _of_amounts(self, alpha: float) -> Floats:
        totals = self.sample.totals
        variances = reward_variances(totals.pulls, totals.variances)
        both = np.stack(np.broadcast_arrays(np.arange(len(variances)), self.versus))
        radii = normal_radius(totals.pulls[both], variances[both], alpha)
        if self.has_days or self.sample.user:
            variance = self.pairs.variance / self.weights
            by_day = normal_radius(self.weights[None], variance[None], alpha, self.sample.kappa)
            radii = np.where(variance > 0, by_day, radii)
        return np.asarray(self.estimates + OUTWARDS * radii, np.float64)

    def _swing_radii(self, alpha: float) -> Floats:
        """0, but where the days swing. There the pulls are worth fewer independent ones."""
        swings = self.dispersion.factors > 1
        if not swings.any():
            return np.zeros(len(swings))
        variance = np.where(swings, self.pairs.variances.sum(axis=0) / self.weights, 1.0)
        kappa = 1 / (variance * PRIOR_DEVIATIONS[0] ** 2) if self.sample.is_rate else KAPPA
        pulls = self.weights / self.dispersion.factors
        # The swing itself shows how large an effect may be, which bounds the mixture's weight.
        scores = normal_radius(pulls[None], pulls[None], alpha, np.minimum(kappa, pulls / 4))
        return np.where(swings, self.dispersion.students(scores) * np.sqrt(variance / pulls), 0.0)


def mean_sequences(sample: Sample, dispersion: float, alpha: float) -> Floats:
    """A row of lower ends and a row of upper ends, for the arms' own means."""
    totals = sample.totals
    if sample.is_rate:
        return rate_sequence(Counts(*(each / dispersion for each in counts_of(totals))), alpha)
    variances = reward_variances(totals.pulls, totals.variances) * dispersion
    radii = normal_radius(totals.pulls[None], variances[None], alpha, sample.kappa)
    return totals.means + OUTWARDS * radii


def counts_of(rates: Moments) -> Counts:
    successes = np.rint(rates.means * rates.pulls)
    return Counts(successes, rates.pulls - successes)
