"""Giving a race's tasks its rule of late or batched rewards."""

from dataclasses import replace
from typing import Any

from bandit_gym.engine.feedback import has_one_observation, most_pending
from bandit_gym.errors import InputError
from bandit_gym.protocol import checked_feedback
from bandit_gym.race.plan.limits import MAX_RECORDED, refuse_past
from bandit_gym.race.plan.sweep import INSTANT
from bandit_gym.tasks.base import Task


def given_feedback(settings: dict[str, Any], sweep: dict[str, list[Any]]) -> dict[str, Any]:
    """Those of the settings that differ from instant rewards."""
    is_random = settings["random_delay"] or "random_delay" in sweep
    checked_feedback(**settings)
    given = {name: value for name, value in settings.items() if value != INSTANT[name]}
    for name in given.keys() & sweep.keys():
        raise InputError(f"{name} is both given and swept; leave one out")
    if is_random and "delay" not in {*given, *sweep}:
        raise InputError("random_delay needs a delay, which is its mean")
    return given


def set_feedback(task: Task, given: dict[str, Any]) -> None:
    """A user's own `Problem` may have these settings already."""
    for name, value in given.items():
        if (own := getattr(task.problem, name)) not in (value, INSTANT[name]):
            raise InputError(f"{name} is {value}, but {own} in the task's problem; leave one out")
    task.problem = problem = replace(task.problem, **given)
    if problem.lag:
        features = max(problem.n_features, 1) * (1 if problem.context == "row" else task.n_arms)
        per_pull = 4 + (0 if has_one_observation(task) else 2 * features)
        subject, advice = "the pending pulls would take {} numbers", "shorten the delay or batch"
        refuse_past(MAX_RECORDED, most_pending(problem) * per_pull, subject, advice)
