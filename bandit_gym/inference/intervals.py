"""Intervals for a mean."""

from typing import Any

import numpy as np
from scipy.special import stdtrit


def margin(standard_error: Any, runs: Any) -> Any:
    """Half the width of a 95% interval, from Student's t."""
    return standard_error * stdtrit(np.asarray(runs, float) - 1, 0.975)
