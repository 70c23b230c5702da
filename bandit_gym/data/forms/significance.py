"""Whether a table can tell its best arm from the second."""

from collections.abc import Sequence

import numpy as np

from bandit_gym.data.files.names import quoted
from bandit_gym.protocol import Floats, Ints

Z_95 = 1.959964


def unclear_best_arm(
    names: Sequence[str], means: Floats, payoffs: Floats, counts: Ints, starts: Ints
) -> str | None:
    """A sentence, if the 95% interval for the lead of the best arm includes 0.

    Each arm gets one more pull at either end of the two arms' rewards, so that a few equal
    rewards do not pass for certainty. On 0 and 1 that is Agresti and Caffo's (2000) interval.
    """
    if len(names) < 2:
        return None
    best, second = np.argsort(-means, kind="stable")[:2]
    spans = [slice(starts[arm], starts[arm + 1]) for arm in (best, second)]
    ends = [pick(pick(payoffs[span][[0, -1]]) for span in spans) for pick in (min, max)]
    lead, variance = 0.0, 0.0
    for sign, span in zip((1, -1), spans, strict=True):
        values, weights = np.append(payoffs[span], ends), np.append(counts[span], [1, 1])
        mean = np.average(values, weights=weights)
        lead += sign * mean
        variance += np.average((values - mean) ** 2, weights=weights) / weights.sum()
    return None if lead > Z_95 * np.sqrt(variance) else _doubt(names, means, best, second)


def unclear_best_mean(
    names: Sequence[str], pulls: Ints, means: Floats, variances: Floats
) -> str | None:
    """The same from means and variances. An arm with one pull is always in doubt."""
    if len(names) < 2:
        return None
    best, second = pair = np.argsort(-means, kind="stable")[:2]
    error = np.sqrt((variances[pair] / pulls[pair]).sum())
    return (
        None if means[best] - means[second] > Z_95 * error else _doubt(names, means, best, second)
    )


def _doubt(names: Sequence[str], means: Floats, best: int, second: int) -> str:
    return (
        f"The table cannot tell its best arm, {quoted(names[best])} (mean {means[best]:.4g}), "
        f"from the second, {quoted(names[second])} ({means[second]:.4g}), at the 95% level, so a "
        "race may take noise for a gain; means='shrunk' allows for that doubt."
    )
