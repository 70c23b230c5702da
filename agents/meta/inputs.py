"""What the meta-trained network is told about an arm. Training and play share this one formula."""

from typing import Any

N_INPUTS = 4


def arm_inputs(
    mean: Any, std: Any, best_mean: Any, share_left: Any, prior_mean: float, prior_std: float
) -> tuple[Any, Any, Any, Any]:
    """An arm's posterior and the time, scaled to about [-2, 2]. Takes floats or tensors.

    Saved weights depend on this formula: a change to it needs a new format version.
    """
    return (
        (mean - prior_mean) / prior_std,
        4 * std / prior_std - 2,
        (mean - best_mean) / prior_std,
        4 * share_left - 2,
    )
