"""What no agent or test can beat, and the inequalities behind confidence intervals."""

import math
from collections.abc import Collection

import numpy as np

from bandit_gym.theory.bounds import log_confidence
from bandit_gym.theory.exact import normal_cdf


def lai_robbins_rate(gaps: Collection[float], sigma: float) -> float:
    """Σ 2σ²/Δ: on Gaussian arms, a consistent agent's regret over ln T tends to at least this."""
    return sum(2 * sigma**2 / gap for gap in map(float, gaps) if gap > 0)


def best_test_error(gap: float, samples: int) -> float:
    """Φ(-Δ sqrt(k)/2): the error of the best test between N(μ, 1) and N(μ + Δ, 1)."""
    return normal_cdf(-gap * math.sqrt(samples) / 2)


def error_floor(gap: float, samples: int) -> float:
    """exp(-kΔ²/2)/4: every such test errs at least this often under one of the two means."""
    return math.exp(-samples * gap**2 / 2) / 4


def samples_needed(gap: float, delta: float) -> float:
    """2 ln(1/(4δ))/Δ²: with fewer samples, no test has both errors at most δ."""
    return 2 * math.log(1 / (4 * delta)) / gap**2


def markov_bound(mean: float, level: float) -> float:
    """E[X]/a, which bounds P(X > a) for X ≥ 0."""
    return mean / level


def hoeffding_mgf_bound(rate: float, spread: float) -> float:
    """exp(λ²(b - a)²/8), which bounds E[exp(λX)] for centred X in a range of width `spread`."""
    return math.exp((rate * spread) ** 2 / 8)


def ucb_width(pulls: int, n_arms: int, horizon: int, sigma: float) -> float:
    """σ sqrt(2 ln(nT²)/N). That some mean ever strays further has chance at most 2/T."""
    return sigma * math.sqrt(2 * log_confidence(n_arms, horizon) / pulls)


def peeling_radius(count: int, beta: float, delta: float) -> float:
    """sqrt(β ln(1/δ)/(2S)). A mean of a fixed S rewards in [0, 1] exceeds it with chance ≤ δ^β."""
    return math.sqrt(beta * math.log(1 / delta) / (2 * count))


def peeling_bound(rounds: int, beta: float, delta: float, least: int = 1) -> float:
    """δ ⌈log_β((t + 1)/s)⌉: that chance, for any count from s to t that is chosen adaptively."""
    # Rounding must not lift an exact power of β to the next slice.
    return delta * math.ceil(math.log((rounds + 1) / least, beta) - 1e-12)


def crossing_chance(rounds: int, beta: float, delta: float) -> float:
    """The exact chance that a fair coin's mean is ever a `peeling_radius` too high by round t."""
    uncrossed, crossed = np.ones(1), 0.0  # by the number of heads
    for count in range(1, rounds + 1):
        uncrossed = np.convolve(uncrossed, [0.5, 0.5])
        too_many = math.ceil(count * (0.5 + peeling_radius(count, beta, delta)))
        crossed += uncrossed[too_many:].sum()
        uncrossed = uncrossed[:too_many]
    return float(crossed)
