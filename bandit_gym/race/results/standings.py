"""Reading a race's tables: one task at a time, and with honest comparisons."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.engine.measures import Measure
from bandit_gym.inference.intervals import margin
from bandit_gym.race.plan.sweep import RULES, cells, changes_task, name_with
from bandit_gym.race.results.tables import TABLE_NAMES, Tables


def rows_by_name(frame: pd.DataFrame, experiment: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """The rows of each of the experiment's agents that has any, in one pass over the table."""

    def key_of(values: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(None if pd.isna(value) else value for value in values)

    sweep = experiment["sweep"]
    groups = {key_of(key): rows for key, rows in frame.groupby(["agent", *sweep], dropna=False)}
    keys = {
        agent["name"]: key_of([agent["label"], *cells(sweep, agent["swept"]).values()])
        for agent in experiment["agents"]
    }
    return {name: groups[key] for name, key in keys.items() if key in groups}


def rows_by_label(frame: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    """The same for one of the races that `by_task` gives."""
    return dict(iter(frame.groupby("agent")))


def curves_by_label(tables: Tables, measure: Measure) -> dict[Any, pd.DataFrame]:
    """Each agent's rows of the table that has the measure's curve."""
    return rows_by_label(getattr(tables, str(measure.table)))


def by_task(tables: Tables) -> list[Tables]:
    """A sweep as a plain race for each task, in which an agent's label has its swept values."""
    experiment = tables.experiment
    if not experiment["sweep"]:
        return [tables]
    rows = {table: rows_by_name(getattr(tables, table), experiment) for table in TABLE_NAMES}
    groups: dict[str, list[dict[str, Any]]] = {}
    for agent in experiment["agents"]:
        if agent["name"] in rows["summary"]:
            groups.setdefault(repr(task_part(agent["swept"])), []).append(agent)
    return [one_task(experiment, agents, rows) for agents in groups.values()]


def task_part(swept: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in swept.items() if changes_task(name)}


def one_task(
    experiment: dict[str, Any],
    agents: list[dict[str, Any]],
    rows: dict[str, dict[str, pd.DataFrame]],
) -> Tables:
    task = task_part(agents[0]["swept"])
    agents_here = [
        agent
        | {
            "label": name_with(
                agent["label"], {k: v for k, v in agent["swept"].items() if k not in task}
            )
        }
        for agent in agents
    ]
    frames: dict[str, Any] = {
        table: pd.concat(own[agent["name"]].assign(agent=agent["label"]) for agent in agents_here)
        for table, own in rows.items()
    }
    frames["summary"] = frames["summary"].sort_index()
    rules = {name: task[name] for name in task if name in RULES}
    of_env = {name.removeprefix("env."): task[name] for name in task if name not in rules}
    env_kwargs = experiment["env_kwargs"] | of_env
    env_kwargs.pop("horizon", None)
    here = {
        "env_kwargs": env_kwargs,
        "horizon": agents[0]["horizon"],
        "agents": agents_here,
        "sweep": {},
    }
    return Tables(experiment | rules | here, **frames)


def standings(tables: Tables) -> pd.DataFrame:
    """For a race on one task: how far each agent is behind the leader, and its spread.

    The difference is taken run by run, over the runs that both played, since those share a world.
    """
    finals = {
        label: runs[tables.measure].to_numpy() for label, runs in rows_by_label(tables.runs).items()
    }
    leader, rows = finals[tables.summary["agent"].iloc[0]], []
    for label in tables.summary["agent"]:
        own, pairs = finals[label], min(len(finals[label]), len(leader))
        behind = pd.Series(own[:pairs] - leader[:pairs]) * tables.ranked_by.sign
        half_width = float(margin(behind.sem(), pairs))
        rows.append(
            {
                "agent": label,
                "paired_runs": pairs,
                "behind_leader": behind.mean(),
                "margin": half_width,
                "distinguishable": bool(abs(behind.mean()) > half_width),
                "median": np.median(own),
                "p95": np.percentile(own, 95),
            }
        )
    return pd.DataFrame(rows)
