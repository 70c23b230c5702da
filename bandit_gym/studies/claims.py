"""A claim is a measured value, a predicted one, and whether they agree to within chance.

A comparison whose truth lies at its limit fails by chance about once in 150,000 tries. All studies
together make about 150 of those, so a correct build fails on about one seed in a thousand.
"""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from scipy import stats

from bandit_gym.inference.estimates import Estimate, Share

STANDARD_ERRORS = 4.5
FALSE_ALARM = 2 * float(stats.norm.sf(STANDARD_ERRORS))
ROUNDING = 1e-9

Measured = Estimate | Share | float
Relation = Literal["=", "≤", "≥", ">"]


class Claim(NamedTuple):
    text: str
    measured: Estimate | Share
    relation: Relation
    predicted: float
    holds: bool
    nearness: float
    """How near it is to failing, to rank the cases of one claim."""
    case: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.case})" if self.case else self.text


def as_estimate(measured: Measured) -> Estimate | Share:
    return measured if isinstance(measured, Estimate | Share) else Estimate(float(measured))


def chance_range(measured: Estimate | Share, predicted: float) -> tuple[float, float]:
    """The range that chance allows the measurement if `predicted` is its true mean."""
    if isinstance(measured, Share):
        counts, tail = stats.binom(measured.total, min(predicted, 1)), FALSE_ALARM / 2
        return float(counts.ppf(tail)) / measured.total, float(counts.isf(tail)) / measured.total
    slack = STANDARD_ERRORS * measured.error + ROUNDING * abs(predicted)
    return predicted - slack, predicted + slack


def check(
    text: str, measured: Measured, relation: Relation, predicted: float, allowance: float = 0.0
) -> Claim:
    """Chance excuses a miss of =, ≤ or ≥, and counts against >. NaN and infinity always fail.

    An `allowance` is for a known systematic error, which `text` states.
    """
    estimate = as_estimate(measured)
    value, (low, high) = estimate.value, chance_range(estimate, predicted)
    low, high = low - allowance, high + allowance
    if relation == "=":
        holds, nearness = low <= value <= high, abs(value - predicted) / (high - low or 1)
    elif relation == "≤":
        holds, nearness = value <= high, value / predicted if predicted > 0 else value - predicted
    elif relation == "≥":
        holds, nearness = value >= low, predicted / value if value > 0 else math.inf
    else:
        holds, nearness = value > high, high - value
    is_finite = math.isfinite(value + estimate.error + predicted)
    return Claim(text, estimate, relation, predicted, bool(holds) and is_finite, nearness)


def check_each(
    text: str,
    measured: Mapping[Any, Measured],
    relation: Relation,
    predicted: Mapping[Any, float] | float,
    case: str = "T = {}",
    allowance: float = 0.0,
) -> Claim:
    """One claim for each key, shown by the case that fails or comes nearest to it."""
    targets = predicted if isinstance(predicted, Mapping) else dict.fromkeys(measured, predicted)
    cases = {key: check(text, measured[key], relation, targets[key], allowance) for key in measured}
    key = max(cases, key=lambda each: (not cases[each].holds, cases[each].nearness))
    name = case.format(*key) if isinstance(key, tuple) else case.format(key)
    return cases[key]._replace(case=f"closest of {len(cases)}: {name}")
