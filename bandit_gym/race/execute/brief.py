"""Telling a race that would be over before workers had started."""

import copy

from bandit_gym.engine.loop import Run
from bandit_gym.engine.runner import Runner, RunSpec
from bandit_gym.race.execute.executors import Executor, local_executor
from bandit_gym.race.plan.entry import Entry, likely_seconds
from bandit_gym.race.plan.race import Race
from bandit_gym.source import is_ours

WORKERS_START_SECONDS = 1.5


def executor_for(race: Race, jobs: int | None) -> Executor:
    """Unless `jobs` says otherwise, a brief race is played in this process."""
    return local_executor(1 if jobs is None and is_brief(race) else jobs)


def is_brief(race: Race) -> bool:
    # Users' code always gets a worker, so that a crash in it ends no more than its own runs.
    if not race.settings.compile or not all(map(is_built_in, race.entries)):
        return False
    if sum(map(likely_seconds, race.entries)) > WORKERS_START_SECONDS:
        return False
    from bandit_gym.jit.compiler import is_cached

    return all(is_cached(first_run(race, each)) for each in race.entries)


def first_run(race: Race, entry: Entry) -> Run:
    agent, goal = copy.deepcopy((entry.agent, race.goal))
    return Runner(RunSpec(entry.name, copy.copy(entry.task), agent, goal=goal)).fresh_run(0)


def is_built_in(entry: Entry) -> bool:
    is_named = entry.text is not None and ":" not in entry.text and not entry.task.code
    return is_named and entry.compiles and is_ours(type(entry.agent).__module__)
