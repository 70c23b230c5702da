"""One agent on one task, and the work that it takes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bandit_gym.marks import is_compiled
from bandit_gym.protocol import Agent
from bandit_gym.race.plan.least_runs import least_runs
from bandit_gym.race.plan.sweep import name_with
from bandit_gym.tasks.base import Task

# Work is counted as runs × horizon × arms × features.
BATCH_WORK, LARGEST_BATCH = 10**7, 250
DEFAULT_WORK, DEFAULT_RUNS = 3 * 10**8, (1000, 500, 200, 100, 50, 20, 10, 4)
LONG_SECONDS = 45


@dataclass(frozen=True, eq=False)
class Entry:
    """One agent on one task: a row of the summary."""

    label: str
    agent: Any
    task: Task
    runs: int
    code: str
    """A hash of the agent's code and arguments."""
    files: dict[str, str]
    text: str | None
    """The text that it was built from, unless it was given as an object."""
    swept: dict[str, Any]
    suffix: str = ""
    only: tuple[range, ...] = ()
    """The batches to play, if not all."""

    @property
    def name(self) -> str:
        """What tells it from every other entry."""
        return name_with(self.label, self.swept) + self.suffix

    @property
    def is_learner(self) -> bool:
        return not isinstance(self.agent, Agent)

    @property
    def compiles(self) -> bool:
        return not self.is_learner and is_compiled(self.agent) and self.task.compiles

    def batches(self) -> Iterator[range]:
        """The runs, in batches whose bounds depend on the task alone."""
        if self.only:
            return iter(self.only)
        fit = min(max(BATCH_WORK // work_of_a_run(self.task), 1), LARGEST_BATCH)
        size = 1 if self.is_learner else fit
        return (range(first, min(first + size, self.runs)) for first in range(0, self.runs, size))


def work_of_a_run(task: Task) -> int:
    return task.horizon * max(task.n_arms * max(task.problem.n_features, 1), 10)


def default_runs(task: Task) -> int:
    """1,000 runs, or fewer where the task is so large that they would take many minutes."""
    affordable = (runs for runs in DEFAULT_RUNS if runs * work_of_a_run(task) <= DEFAULT_WORK)
    return max(next(affordable, DEFAULT_RUNS[-1]), least_runs(task))


def duration_notes(entries: list[Entry]) -> list[str]:
    """A table's default horizon is its number of pulls, which may take longer than expected."""
    pulls = [each.runs * each.task.horizon for each in entries]
    seconds = sum(count * seconds_a_pull(each) for count, each in zip(pulls, entries, strict=True))
    if seconds < LONG_SECONDS:
        return []
    minutes = f"{seconds / 60:,.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
    return [
        f"At the default horizon of {entries[0].task.horizon:,}, this race has {sum(pulls):,} pulls"
        f" in all. A rough estimate is {minutes if seconds >= 90 else 'a minute'} on one core."
        " --horizon and --runs shorten it."
    ]


def seconds_a_pull(entry: Entry) -> float:
    """From the default agents on a server's core. Single agents differ tenfold."""
    if entry.is_learner:
        return 5e-4
    return (5e-8 + 4e-10 * work_of_a_run(entry.task) / entry.task.horizon) * (
        1 if entry.compiles else 100
    )
