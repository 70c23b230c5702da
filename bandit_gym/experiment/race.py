"""A race's settings, checked and resolved before anything is played or written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym

from bandit_gym.arguments import flag, whole
from bandit_gym.engine.seeds import MAX_SEED
from bandit_gym.envs.env import BanditEnv
from bandit_gym.envs.ids import registered_ids
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.experiment.agent_text import parse_agent
from bandit_gym.experiment.field import default_field, labelled, probe
from bandit_gym.experiment.identity import code_hash
from bandit_gym.protocol import Agent
from bandit_gym.tasks.base import Task

MAX_RUNS = 10**7
MAX_RECORDED = 2 * 10**8
DEFAULT_RL_RUNS = 8

# Work is counted as runs × horizon × arms × features.
BATCH_WORK, LARGEST_BATCH = 10**7, 250
DEFAULT_WORK, DEFAULT_RUNS = 3 * 10**8, (1000, 500, 200, 100, 50, 20, 10, 4)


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

    @property
    def is_learner(self) -> bool:
        return not isinstance(self.agent, Agent)

    def batches(self) -> Iterator[range]:
        """The runs, in batches whose bounds depend on the task alone."""
        fit = min(max(BATCH_WORK // work_of_a_run(self.task), 1), LARGEST_BATCH)
        size = 1 if self.is_learner else fit
        return (range(first, min(first + size, self.runs)) for first in range(0, self.runs, size))


@dataclass(frozen=True)
class Race:
    env: str
    env_kwargs: dict[str, Any]
    task: Task
    entries: list[Entry]
    runs: int
    rl_runs: int
    seed: int
    record: bool
    compile: bool
    notes: list[str] = field(default_factory=list)


def plan_race(
    env: str,
    agents: Any = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    horizon: int | None = None,
    runs: int | None = None,
    rl_runs: int | None = None,
    seed: int = 0,
    record: bool = False,
    compile: bool = True,
) -> Race:
    """Check every setting, build the task and the agents, and let each agent refuse the task."""
    seed = whole("seed", seed, least=0, most=MAX_SEED)
    env_kwargs = dict(env_kwargs or {})
    if horizon is not None and env_kwargs.setdefault("horizon", horizon) != horizon:
        raise InputError(f"the horizon is given twice, as {horizon} and {env_kwargs['horizon']}")
    env = known_id(env)
    task = make_task(env, env_kwargs)
    env_kwargs.pop("horizon", None)
    runs = default_runs(task) if runs is None else whole("runs", runs, most=MAX_RUNS)
    rl_runs = min(runs, DEFAULT_RL_RUNS) if rl_runs is None else rl_runs
    rl_runs = whole("rl_runs", rl_runs, most=MAX_RUNS)
    agents, notes = default_field(task) if agents is None else (agents, [])
    entries = []
    for label, given in labelled(agents).items():
        recipe = parse_agent(given) if isinstance(given, str) else None
        agent, files = (recipe.build(), recipe.files) if recipe else (given, {})
        count = runs if isinstance(agent, Agent) else rl_runs
        entries.append(Entry(label, agent, task, count, code_hash(agent), files))
        probe(label, agent, task)
    if flag("record", record):
        require_room_to_record(entries)
    compile = flag("compile", compile)
    return Race(env, env_kwargs, task, entries, runs, rl_runs, seed, record, compile, notes)


def known_id(env: object) -> str:
    name = env.removeprefix("bandit_gym:") if isinstance(env, str) else repr(env)
    if name not in registered_ids():
        short = {
            each.removeprefix("Bandit-").rpartition("-v")[0]: each for each in registered_ids()
        }
        core = name.removeprefix("Bandit-").removesuffix("-v0")
        hint = did_you_mean(core, short)
        for key, full in short.items():
            hint = hint.replace(repr(key), repr(full))
        raise InputError(f"unknown env {name!r}{hint} See bandit-gym list")
    return name


def make_task(env: str, env_kwargs: Mapping[str, Any]) -> Task:
    return BanditEnv(**{**gym.spec(env).kwargs, **env_kwargs}).task


def work_of_a_run(task: Task) -> int:
    return task.horizon * max(task.n_arms * max(task.problem.n_features, 1), 10)


def default_runs(task: Task) -> int:
    """1,000 runs, or fewer where the task is so large that they would take many minutes."""
    affordable = (runs for runs in DEFAULT_RUNS if runs * work_of_a_run(task) <= DEFAULT_WORK)
    return next(affordable, DEFAULT_RUNS[-1])


def require_room_to_record(entries: list[Entry]) -> None:
    def numbers(task: Task) -> int:
        return task.horizon * (1 + (task.n_arms if task.problem.action == "mixture" else 1))

    total = sum(entry.runs * numbers(entry.task) for entry in entries)
    if total > MAX_RECORDED:
        raise InputError(
            f"record=True would keep {total:,} numbers, and the limit is {MAX_RECORDED:,};"
            " record fewer runs, or replay one with run_seeds"
        )
