"""A confidence sequence for the odds ratio of two rates, under any split and any drift.

Given a day's successes in two arms together, the count in the first is Fisher's noncentral
hypergeometric. It depends on the log odds ratio θ, and not on the day's rate. With L the product of
the days' likelihoods, θ stays in the sequence while

    ∫ L(t) prior(t) dt / L(θ) < 1 / alpha.

At the true θ that ratio is a martingale from day to day.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import xlogy

from bandit_gym.inference.bisection import boundary
from bandit_gym.inference.sequences import OUTWARDS, Counts
from bandit_gym.protocol import Floats

PRIOR_DEVIATIONS, PRIOR_WEIGHTS = np.array([[0.2], [1.5]]), np.array([[0.9], [0.1]])
"""Two normals: the first for the usual effects, and the second so that huge ones show early."""
LARGEST = 40.0
FEW_OUTCOMES = 8
NODES, WEIGHTS = hermegauss(15)


class Tilted(NamedTuple):
    """The count in the first arm, less its mean between equal arms, under some θ."""

    cumulant: Floats
    """ln E exp(θ count), between equal arms."""
    mean: Floats
    variance: Floats


class OddsRatios:
    """The counts have a row for each day, and a column for each pair of arms."""

    def __init__(self, first: Counts, second: Counts) -> None:
        wins, losses = first.successes + second.successes, first.failures + second.failures
        margins = np.stack(np.broadcast_arrays(sum(first), sum(second), wins, losses))
        spans = margins.min(axis=0)
        self.rarer = np.where(spans > 0, np.minimum(wins, losses), 0).sum(axis=0)
        """The successes, or the failures if those are fewer, on the days that tell anything."""
        self.excess = (first.successes - margins[0] * wins / np.maximum(wins + losses, 1)).sum(0)
        few, many = (spans > 0) & (spans < FEW_OUTCOMES), spans >= FEW_OUTCOMES
        self.parts: list[tuple[Summed | Saddlepoint, np.ndarray]] = [
            (kind(*margins[:, cells]), np.nonzero(cells)[1])
            for kind, cells in ((Summed, few), (Saddlepoint, many))
            if cells.any()
        ]

    def tilted(self, logs: Floats) -> Tilted:
        """Summed over the days. `logs` has rows of θ, with a column for each pair."""
        sums = np.zeros((3, *logs.shape))
        for days, pairs in self.parts:
            places = (np.arange(len(logs))[:, None] * logs.shape[1] + pairs).ravel()
            for total, values in zip(sums, days.tilted(logs[:, pairs]), strict=True):
                total += np.bincount(places, values.ravel(), logs.size).reshape(logs.shape)
        return Tilted(*sums)

    def log_likelihood(self, logs: Floats) -> Floats:
        """Relative to equal arms."""
        return np.asarray(logs * self.excess - self.tilted(logs).cumulant, np.float64)

    @cached_property
    def posteriors(self) -> tuple[Floats, Floats]:
        """The mode of θ and its spread, under each prior, by Newton's method."""
        modes = np.zeros((len(PRIOR_DEVIATIONS), len(self.excess)))
        for _ in range(int(LARGEST)):
            found = self.tilted(modes)
            precision = found.variance + PRIOR_DEVIATIONS**-2
            step = (self.excess - found.mean - modes * PRIOR_DEVIATIONS**-2) / precision
            modes += step.clip(-1, 1)
            if (step**2 * precision < 1e-6).all():
                break
        return modes, precision**-0.5

    @cached_property
    def log_evidence(self) -> Floats:
        """Against equal arms: ln ∫ L prior, by Gauss-Hermite quadrature around each mode."""
        modes, spreads = self.posteriors
        logs = modes + NODES[:, None, None] * spreads
        terms = self.log_likelihood(logs.reshape(-1, modes.shape[1])).reshape(logs.shape)
        terms += np.log(PRIOR_WEIGHTS * spreads / PRIOR_DEVIATIONS / np.sqrt(2 * np.pi))
        terms += (np.log(WEIGHTS) + NODES**2 / 2)[:, None, None] - (
            logs / PRIOR_DEVIATIONS
        ) ** 2 / 2
        return np.asarray(np.logaddexp.reduce(terms.reshape(-1, modes.shape[1])), np.float64)

    def sequence(self, alpha: float) -> Floats:
        """A row of lower ends and a row of upper ends, for θ."""
        least, start = self.log_evidence + np.log(alpha), self.posteriors[0][-1]
        return boundary(lambda logs: self.log_likelihood(logs) > least, start, LARGEST * OUTWARDS)

    def excess_sequence(self, alpha: float) -> Floats:
        """The same for the first arm's expected successes, above those of an equal arm.

        The number of successes is itself a matter of luck, so each end is scaled by its error.
        That never moves an end across 0.
        """
        ends = self.tilted(self.sequence(alpha)).mean
        error = (1 + np.maximum(self.rarer, 1) ** -0.5) ** 2
        return np.asarray(ends * error ** np.sign(OUTWARDS * ends), np.float64)


class Summed:
    """Days with few possible counts, over which the sums are taken."""

    def __init__(self, first: Floats, second: Floats, wins: Floats, losses: Floats) -> None:
        counts = np.maximum(wins - second, 0) + np.arange(FEW_OUTCOMES)[:, None]
        cells = np.stack([counts, first - counts, wins - counts, second - wins + counts])
        # From one count to the next, since factorials of trillions would lose all precision.
        with np.errstate(divide="ignore"):
            ratios = np.log(np.maximum(cells[1], 0) * np.maximum(cells[2], 0))
        ratios -= np.log((cells[0] + 1) * (cells[3] + 1))
        logs = np.vstack([np.zeros(len(wins)), ratios[:-1].cumsum(axis=0)])
        self.log_chances = (logs - np.logaddexp.reduce(logs))[:, None]
        self.excess = (counts - first * wins / (wins + losses))[:, None]

    def tilted(self, logs: Floats) -> Tilted:
        exponents = self.log_chances + logs * self.excess
        top = exponents.max(axis=0)
        weights = np.exp(exponents - top)
        total = weights.sum(axis=0)
        mean = (weights * self.excess).sum(axis=0) / total
        variance = (weights * (self.excess - mean) ** 2).sum(axis=0) / total
        return Tilted(top + np.log(total), mean, variance)


class Saddlepoint:
    """Days with many possible counts, where the saddlepoint approximation is as good as a sum."""

    SIGNS = np.array([1.0, -1.0, -1.0, 1.0])[:, None, None]

    def __init__(self, first: Floats, second: Floats, wins: Floats, losses: Floats) -> None:
        cells = [first * wins, first * losses, second * wins, second * losses]
        self.equal = np.stack(cells)[:, None] / (wins + losses)
        self.spread = self._spread(self.equal)

    def tilted(self, logs: Floats) -> Tilted:
        # The shift d that gives the four cells the odds ratio: (a + d)(e + d) = r (b - d)(c - d).
        (a, b, c, e), rise = self.equal, np.expm1(logs)
        slope = a + e + (rise + 1) * (b + c)
        root = np.sqrt(np.maximum(slope**2 - 4 * rise**2 * a * e, 0))
        shift = 2 * rise * a * e / (slope + root)
        cells = np.maximum(self.equal + self.SIGNS * shift, 1e-300)
        cumulant = logs * shift - xlogy(cells, cells / self.equal).sum(axis=0)
        cumulant += np.log(self.spread / self._spread(cells)) / 2
        return Tilted(cumulant, shift, 1 / (1 / cells).sum(axis=0))

    @staticmethod
    def _spread(cells: Floats) -> Floats:
        """The variance of the day's successes. Its floor keeps their chance at most 1."""
        a, b, c, e = cells
        return np.asarray(np.maximum(a * b / (a + b) + c * e / (c + e), 1 / (2 * np.pi)))
