"""What is known of each arm once a table is read, whatever its form."""

from dataclasses import dataclass, field

import numpy as np

from bandit_gym.data.files.columns import RawTable
from bandit_gym.data.files.names import counted, lookalikes, some
from bandit_gym.data.forms.digest import digest_of
from bandit_gym.data.forms.significance import unclear_best_arm, unclear_best_mean
from bandit_gym.inference.moments import Moments
from bandit_gym.protocol import Floats, Ints


@dataclass(frozen=True, eq=False)
class ArmTable:
    """Arm i paid `payoffs[k]` on `counts[k]` pulls, for k from `starts[i]` up to `starts[i + 1]`.

    An arm's payoffs ascend. If the table has few different rewards, every arm lists them all.
    A table of means and variances lists none: `payoffs` and `counts` are then empty.
    """

    names: tuple[str, ...]
    payoffs: Floats
    counts: Ints
    starts: Ints
    means: Floats
    doubt: str | None
    """A sentence, if the table cannot tell its best arm from the second."""
    reading: str
    digest: str
    pulls: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    variances: Floats = field(default_factory=lambda: np.zeros(0))
    """Sample variances. An arm with one pull has NaN."""
    is_rate: bool = False
    """Whether the rewards are only 0 and 1."""
    unit: str = "reward"
    """The reward's own word, such as the name of its column."""
    days: Moments | None = None
    """A row for each day and a column for each arm, if the table has several days."""
    warnings: tuple[str, ...] = ()
    """Reasons to doubt any conclusion from the table, which its user must be told."""


@dataclass(frozen=True)
class Arms:
    """What every form finds, beside the rewards."""

    names: tuple[str, ...]
    meaning: str
    unit: str
    days: Moments | None = None
    may_repeat: bool = True
    """Whether a name may stand in several rows, and so may be mistyped in one."""


def table_of_counts(
    table: RawTable, arms: Arms, payoffs: Floats, counts: Ints, starts: Ints | None = None
) -> ArmTable:
    """Without `starts`, all arms share the payoffs."""
    names = arms.names
    if starts is None:
        payoffs, starts = np.tile(payoffs, len(names)), np.arange(len(names) + 1) * len(payoffs)
    pulls = np.add.reduceat(counts, starts[:-1])
    means = np.add.reduceat(counts * payoffs, starts[:-1]) / pulls
    squares = counts * (payoffs - np.repeat(means, np.diff(starts))) ** 2
    return ArmTable(
        names,
        payoffs,
        counts,
        starts,
        means,
        doubt=unclear_best_arm(names, means, payoffs, counts, starts),
        reading=_reading(table, arms, int(pulls.sum())),
        digest=digest_of(names, payoffs, counts, starts),
        pulls=pulls,
        variances=Moments(pulls * 1.0, means, np.add.reduceat(squares, starts[:-1])).variances,
        is_rate=bool(((payoffs == 0) | (payoffs == 1)).all()),
        unit=arms.unit,
        days=arms.days,
        warnings=tuple(table.warnings),
    )


def table_of_means(
    table: RawTable, arms: Arms, pulls: Ints, means: Floats, variances: Floats
) -> ArmTable:
    return ArmTable(
        arms.names,
        payoffs=np.zeros(0),
        counts=np.zeros(0, np.int64),
        starts=np.zeros(len(pulls) + 1, np.int64),
        means=means,
        doubt=unclear_best_mean(arms.names, pulls, means, variances),
        reading=_reading(table, arms, int(pulls.sum())),
        digest=digest_of(arms.names, pulls, means, np.nan_to_num(variances)),
        pulls=pulls,
        variances=variances,
        unit=arms.unit,
        days=arms.days,
        warnings=tuple(table.warnings),
    )


def _reading(table: RawTable, arms: Arms, pulls: int) -> str:
    days = f" on {len(arms.days.pulls):,} days" if arms.days else ""
    sizes = f"{counted(len(arms.names), 'arm')} and {counted(pulls, 'pull')}{days}"
    alike = lookalikes(arms.names if arms.may_repeat else ())
    return table.reading(arms.meaning, f"{sizes}: {some(arms.names, 4)}.", *alike)
