"""Each arm's chance of being best, its expected loss, and the value remaining in a test.

With densities f and distribution functions G,

    chance_i = ∫ f_i Π_{j≠i} G_j        loss_i = E max μ - E μ_i

and the value remaining is the 95th percentile of max μ / μ_* - 1, for the likeliest arm *.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from bandit_gym.inference.bisection import boundary
from bandit_gym.inference.posteriors import Posteriors
from bandit_gym.protocol import Floats, Ints

SCORES = np.arange(-7.0, 8.0)[:, None]
NODES, WEIGHTS = legendre.leggauss(8)
PERCENTILE = 0.95
LARGEST_LOG_RATIO = 30.0


class Outlook(NamedTuple):
    chance_best: Floats
    expected_loss: Floats
    value_remaining: float | None
    """None if the likeliest arm's mean may well be 0 or less, where a ratio says nothing."""


def integrated_outlook(arms: Posteriors) -> Outlook:
    contenders, edges = _panels(arms)
    among, (points, weights) = arms.take(contenders), _quadrature(edges)
    below = np.maximum(among.cdf(points[:, None]), 1e-300)
    all_below = below.prod(axis=1)
    chances = np.zeros(len(arms.means))
    chances[contenders] = (weights * all_below) @ (among.pdf(points[:, None]) / below)
    losses = edges[0] - arms.means + weights @ (1 - all_below)
    remaining = _value_remaining(arms, int(chances.argmax()))
    return Outlook(chances / chances.sum(), np.maximum(losses, 0), remaining)


def sampled_outlook(worlds: Floats, kinds: Ints) -> Outlook:
    """From a row of means for each world. Arms of one kind have equal data, so they share."""

    def shared(values: Floats) -> Floats:
        return np.asarray(np.bincount(kinds, values) / np.bincount(kinds), np.float64)[kinds]

    best = worlds.max(axis=1)
    is_best = worlds == best[:, None]
    chances = shared((1 / is_best.sum(axis=1)) @ is_best / len(worlds))
    chosen = worlds[:, chances.argmax()]
    ratios = np.divide(best, chosen, out=np.full(len(best), np.inf), where=chosen > 1e-300)
    ratio = float(np.quantile(ratios, PERCENTILE, method="higher"))
    losses = shared(np.maximum(best.mean() - worlds.mean(axis=0), 0))
    return Outlook(chances, losses, ratio - 1 if np.isfinite(ratio) else None)


def next_shares(chance_best: Floats, floor: float) -> Floats:
    """Clipping the chances and rescaling them would break the floor."""
    return floor + (1 - len(chance_best) * floor) * chance_best


def _panels(arms: Posteriors) -> tuple[Ints, Floats]:
    """The arms that may hold the maximum, and break points at their quantiles over its range.

    A fixed grid would miss narrow peaks. Each quantile moves to a multiple of a power of two
    near its distance from the next, so that like arms share their points, and the work grows
    with the number of arms and not with its square.
    """
    quantiles = arms.quantiles(SCORES)
    low, high = quantiles[0].max(), quantiles[-1].max()
    contenders = np.flatnonzero(quantiles[-1] >= low)
    quantiles = quantiles[:, contenders]
    steps = 2.0 ** np.floor(np.log2(np.maximum(np.diff(quantiles, axis=0), 1e-200)))
    points = [np.round(ends / steps) * steps for ends in (quantiles[:-1], quantiles[1:])]
    return contenders, np.unique(np.clip(np.append(points, [low, high]), low, high))


def _quadrature(edges: Floats) -> tuple[Floats, Floats]:
    """Gauss-Legendre points and weights, panel after panel."""
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + NODES)).ravel(), (halves * WEIGHTS).ravel()


def _value_remaining(arms: Posteriors, likeliest: int) -> float | None:
    chosen = arms.take([likeliest])
    own_edges = _panels(chosen)[1]
    rival_edges, rivals_below = _maximum(arms.take(np.arange(len(arms.means)) != likeliest))
    low, high = max(own_edges[0], 0), max(own_edges[-1], 0)

    def is_short(log_ratio: Floats) -> NDArray[np.bool_]:
        """Whether the rivals stay under this multiple of the chosen arm too seldom."""
        ratio = np.exp(log_ratio)
        edges = np.unique(np.clip(np.append(own_edges, rival_edges / ratio), low, high))
        points, weights = _quadrature(edges)
        masses = weights * chosen.pdf(points[:, None])[:, 0]
        return np.asarray(masses @ rivals_below(ratio * points) < PERCENTILE)

    if not is_short(np.array(0.0)):
        return 0.0
    log_ratio = float(boundary(is_short, 0.0, LARGEST_LOG_RATIO))
    return float(np.expm1(log_ratio)) if log_ratio < LARGEST_LOG_RATIO else None


def _maximum(arms: Posteriors) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Break points and the distribution function of the largest mean.

    The function is a polynomial on each panel, so a call costs the same for any number of arms.
    """
    contenders, edges = _panels(arms)
    values = arms.take(contenders).cdf(_quadrature(edges)[0][:, None]).prod(axis=1)
    series = legendre.legfit(NODES, values.reshape(-1, len(NODES)).T, len(NODES) - 1)

    def cdf(points: Floats) -> Floats:
        points = np.clip(points, edges[0], edges[-1])
        panels = np.clip(edges.searchsorted(points) - 1, 0, len(edges) - 2)
        places = 2 * (points - edges[panels]) / np.diff(edges)[panels] - 1
        return np.asarray(legendre.legval(places, series[:, panels], tensor=False), np.float64)

    return edges, cdf
