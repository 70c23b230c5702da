"""How large a race may be. Past a limit it is refused, before the memory is asked for."""

import math

from bandit_gym.errors import InputError
from bandit_gym.tasks.base import Task

MAX_ENTRIES = 2000
MAX_RUN_ROWS = 10**8
MAX_ARM_ROWS = 2 * 10**7
MAX_RECORDED = 2 * 10**8


def refuse_past(limit: int, size: int, subject: str, advice: str) -> None:
    if size > limit:
        raise InputError(f"{subject.format(f'{size:,}')}, and the limit is {limit:,}; {advice}")


def require_room(entries: int) -> None:
    refuse_past(MAX_ENTRIES, entries, "the race has {} settings", "sweep fewer values")


def require_room_for_arms(arms: int) -> None:
    subject = "over all its agents and settings, the race has at least {} arms"
    refuse_past(MAX_ARM_ROWS, arms, subject, "race fewer at a time")


def require_room_for_runs(runs: int) -> None:
    subject = "over all its agents and settings, the race has {} runs"
    refuse_past(MAX_RUN_ROWS, runs, subject, "ask for fewer runs, or race fewer at a time")


def require_room_to_record(numbers: int) -> None:
    advice = "record fewer runs, or replay one with run_seeds"
    refuse_past(MAX_RECORDED, numbers, "record=True would keep {} numbers", advice)


def numbers_in_a_run(task: Task) -> int:
    """What `record=True` keeps: each round's reward, and its action."""
    return task.horizon * (1 + math.prod(task.action_kind.shape))
