"""The runs that a task's own measures need."""

import warnings
from collections.abc import Mapping

from bandit_gym.errors import DataWarning
from bandit_gym.tasks.base import Difference, Task


def least_runs(task: Task) -> int:
    needs = (each.least_runs for each in task.measures.values() if isinstance(each, Difference))
    return max(needs, default=1)


def warn_of_few_runs(task: Task, runs_by_label: Mapping[str, int]) -> None:
    least = least_runs(task)
    if short := [f"{label} has {runs:,}" for label, runs in runs_by_label.items() if runs < least]:
        more = f", and {len(short) - 3:,} more have too few" if len(short) > 3 else ""
        warnings.warn(
            f"An interval over runs needs at least {least:,} runs, and tends to be too short with"
            f" fewer: {', '.join(short[:3])}{more}. Raise runs, or rl_runs for a learner.",
            DataWarning,
            stacklevel=4,
        )
