"""How many pulls it takes to name the best arm (Garivier and Kaufmann 2016)."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import zeta

from bandit_gym.arguments import array, number
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats
from bandit_gym.theory.exact import bernoulli_kl

MOST_STEPS = 200


def optimal_shares(means: ArrayLike, sigma: float | None = None) -> Floats:
    """w*: each arm's share of the pulls in the fastest test of which is best.

    The arms are Bernoulli, or with `sigma` Gaussian. One of them must be the best alone.
    """
    ratios = solved(means, sigma)[0]
    shares: Floats = ratios / ratios.sum()
    return shares


def characteristic_time(means: ArrayLike, sigma: float | None = None) -> float:
    """T*: an agent that errs with chance at most δ on all such tasks needs T* kl(δ, 1 - δ) pulls.

    That is a bound on the mean. The arms are Bernoulli, or with `sigma` Gaussian.
    """
    ratios, rate = solved(means, sigma)
    return float(ratios.sum() / rate * (1 if sigma is None else sigma**2))


def least_pulls(means: Floats, sigma: float | None, delta: float) -> float:
    """That bound, or NaN if the best arms tie."""
    if len(means) < 2 or np.sum(means == means.max()) > 1:
        return math.nan
    return characteristic_time(means, sigma) * bernoulli_kl(min(delta, 0.5), 1 - min(delta, 0.5))


def solved(means: ArrayLike, sigma: float | None) -> tuple[Floats, float]:
    values = array("means", means, least=0, most=1) if sigma is None else array("means", means)
    if sigma is not None:
        number("sigma", sigma, least=0)
    if len(values) < 2 or np.sum(values == values.max()) > 1:
        raise InputError("means needs two arms or more, and one of them above all others")
    ratios = np.ones(len(values))
    rate = solve_ratios(
        values, int(values.argmax()), sigma is None, ratios, np.empty((2, len(values))), 1e-7
    )
    return ratios, rate


def solve_ratios(
    means: Floats, best: int, are_coins: bool, ratios: Floats, work: Floats, tolerance: float
) -> float:
    """Move `ratios` to each arm's pulls over the best arm's, and return their common rate y.

    With c the pair's pooled mean, A = kl(best, c) and B = kl(arm, c), each ratio x has A + xB = y,
    and the A / B sum to 1. Newton's steps solve all of those at once. Gaussians have variance 1.
    """
    ratios[best], rate = 1.0, 0.0
    for _ in range(MOST_STEPS):
        excess, slopes = -1.0, 0.0
        for arm in range(len(means)):
            if arm != best:
                x, gap = ratios[arm], means[best] - means[arm]
                below, above = gap * x / (1 + x), gap / (1 + x)
                a = divergence(means[best], -below, are_coins)
                b = divergence(means[arm], above, are_coins)
                spread = (means[arm] + above) * (1 - means[best] + below) if are_coins else 1.0
                # The derivative of A / B in y.
                slope = (below * b + above * a) * gap / ((1 + x) ** 2 * spread * b) / b / b
                work[0, arm], work[1, arm] = a + x * b, b
                excess += a / b - slope * work[0, arm]
                slopes += slope
        rate, largest_step = -excess / slopes, 0.0
        for arm in range(len(means)):
            if arm != best:
                step = (rate - work[0, arm]) / work[1, arm] / ratios[arm]
                ratios[arm] *= 1 + min(max(step, -0.75), 2.0)
                largest_step = max(largest_step, abs(step))
        if largest_step < tolerance:
            break
    return rate


def divergence(mean: float, shift: float, are_coins: bool) -> float:
    """kl(mean, mean + shift), which keeps its digits when the shift is tiny."""
    if not are_coins:
        return shift * shift / 2
    if abs(shift) < 1e-6 * mean * (1 - mean):
        return shift * shift / (2 * mean * (1 - mean))
    heads = mean * math.log1p(shift / mean) if mean > 0 else 0.0
    tails = (1 - mean) * math.log1p(-shift / (1 - mean)) if mean < 1 else 0.0
    return -heads - tails


@lru_cache(maxsize=64)
def mixture_constant(x: float) -> float:
    """C(x) of Kaufmann and Koolen (2021). Any s gives a valid one, so a grid is safe."""
    s = 1 - np.geomspace(1e-6, 0.499, 20_000)
    return float(
        np.min((x + 2 * s - 2 * s * np.log(4 * s) + np.log(zeta(2 * s)) - np.log(1 - s) / 2) / s)
    )
