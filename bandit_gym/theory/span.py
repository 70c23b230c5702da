"""Coordinates for arms within the space that they span, whatever their units and lengths."""

import numpy as np

from bandit_gym.protocol import Floats

ROUNDING = 8 * np.finfo(np.float64).eps
# Below this share of its column's largest entry, a difference is too near underflow to trust.
SMALLEST = 1e-280


def span_coordinates(arms: Floats) -> tuple[Floats, list[int]]:
    """A well-conditioned `L` with `arms = L @ U`, and the indices of a basis among the arms.

    `L` has a column for each dimension of the span, and entries in [-1, 1]. This is Gaussian
    elimination with each entry held to its own rounding error. A cut-off on singular values
    would lose a dimension that only a short arm or a small feature reaches.
    """
    most = min(arms.shape)
    lower = np.zeros((len(arms), most), order="F")
    lower_size = np.zeros_like(lower)
    upper, lower_inverse, upper_inverse = (np.eye(most) for _ in range(3))
    basis: list[int] = []
    for feature in arms.T:
        k = len(basis)
        if k == most:
            break
        column = np.ldexp(feature, -np.frexp(np.abs(feature).max())[1])  # an exact rescaling
        along = lower_inverse[:k, :k] @ column[basis]
        # One refinement makes the product with an inverse as accurate as a triangular solve.
        along += lower_inverse[:k, :k] @ (column[basis] - lower[basis, :k] @ along)
        residual = column - lower[:, :k] @ along

        # To first order, how far rounding in this column and the earlier ones moves the residual.
        mix = np.clip(upper_inverse[:k, :k] @ along, -1 / SMALLEST, 1 / SMALLEST)
        terms = np.abs(along) + np.abs(upper[:k, :k]) @ np.abs(mix)
        terms += np.abs(lower_inverse[:k, :k]) @ (lower_size[basis, :k] @ terms)
        noise = ROUNDING * (np.abs(column) + lower_size[:, :k] @ terms) + SMALLEST
        residual[np.abs(residual) <= noise] = 0
        residual[basis] = 0

        pivot = int(np.abs(residual).argmax())
        height = residual[pivot]
        if height == 0:
            continue
        lower[:, k] = residual / height
        lower_size[:, k] = np.abs(lower[:, k])
        lower_inverse[k, :k] = -lower[pivot, :k] @ lower_inverse[:k, :k]
        upper[:k, k], upper[k, k] = along, height
        reach = abs(height) / SMALLEST  # the clip keeps a chain of tiny pivots from overflowing
        upper_inverse[:k, k], upper_inverse[k, k] = -mix.clip(-reach, reach) / height, 1 / height
        basis.append(pivot)
    return np.ascontiguousarray(lower[:, : len(basis)]), basis
