"""Intervals for a mean."""

from typing import Any

import numpy as np
from scipy.special import bdtrc, betaincinv, stdtrit


def margin(standard_error: Any, runs: Any) -> Any:
    """Half the width of a 95% interval, from Student's t."""
    return standard_error * stdtrit(np.asarray(runs, float) - 1, 0.975)


def share_interval(hits: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval for a share, which is not a point when there is no hit."""
    low = betaincinv(hits, total - hits + 1, 0.025) if hits else 0.0
    return float(low), float(betaincinv(hits + 1, total - hits, 0.975) if hits < total else 1.0)


def is_above(share: float, total: int, limit: float) -> bool:
    """Whether a share of `total` runs is above a limit beyond chance, at the 1% level."""
    hits = round(share * total)
    return hits > 0 and bool(bdtrc(hits - 1, total, limit) < 0.01)
