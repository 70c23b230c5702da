"""The design that best estimates the differences between some arms (Fiez et al. 2019)."""

import numpy as np

from bandit_gym.protocol import Floats, Ints

MOST_STEPS = 20_000


def difference_design(arms: Floats, rivals: Ints, tolerance: float = 0.01) -> tuple[Floats, float]:
    """Weights w on all arms, and ρ: the largest ‖y‖² in A(w)⁻¹ over differences y of the rivals.

    The arms must span their space. Multiplicative steps move w, and weights q on the differences.
    With f = Σ q ‖y‖², no design has ρ below f² / max over arms x of Σ q (xᵀA⁻¹y)², and the steps
    end once ρ is within the tolerance of that.
    """
    weights, pairs = np.full(len(arms), 1 / len(arms)), 1 - np.eye(len(rivals))
    best, least, floor = weights, np.inf, 0.0
    for step in range(MOST_STEPS):
        # A trace of every arm keeps A invertible.
        mixed = (weights + 1e-9) / (1 + 1e-9 * len(arms))
        products = arms @ np.linalg.solve(arms.T * mixed @ arms, arms[rivals].T)
        norms = squared_distances(products[rivals])
        if norms.max() < least:
            best, least = mixed, float(norms.max())
        pairs = pairs * (norms / norms.max()) ** (3 / (3 + step) ** 0.5) + 1e-30
        pairs /= pairs.sum()
        laplacian = 2 * (np.diag(pairs.sum(axis=0)) - pairs)
        gains = (products @ laplacian * products).sum(axis=1).clip(min=0)
        floor = max(floor, float((pairs * norms).sum() ** 2 / gains.max()))
        if least <= (1 + tolerance) * floor:
            break
        weights = mixed * np.sqrt(gains)
        weights /= weights.sum()
    return best, least


def squared_distances(products: Floats) -> Floats:
    """From the matrix of inner products of some vectors."""
    lengths = np.diag(products)
    distances: Floats = (lengths + lengths[:, None] - products - products.T).clip(min=0)
    return distances
