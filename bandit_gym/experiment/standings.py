"""Reading a race's tables: one task at a time, and with honest comparisons."""

from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.experiment.sweep import cells, changes_task, name_with
from bandit_gym.experiment.tables import TABLE_NAMES, Tables, margin


def rows_of(frame: pd.DataFrame, experiment: dict[str, Any], agent: dict[str, Any]) -> pd.DataFrame:
    """The rows of one of the experiment's agents."""
    matches = frame["agent"] == agent["label"]
    for name, value in cells(experiment["sweep"], agent["swept"]).items():
        matches &= frame[name].isna() if pd.isna(value) else frame[name] == value
    rows: pd.DataFrame = frame[matches]
    return rows


def by_task(tables: Tables) -> list[Tables]:
    """A sweep as a plain race for each task, in which an agent's label has its swept values."""
    experiment = tables.experiment
    if not experiment["sweep"]:
        return [tables]
    groups: dict[str, list[dict[str, Any]]] = {}
    for agent in experiment["agents"]:
        if len(rows_of(tables.summary, experiment, agent)):
            groups.setdefault(repr(task_part(agent["swept"])), []).append(agent)
    return [one_task(tables, agents) for agents in groups.values()]


def task_part(swept: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in swept.items() if changes_task(name)}


def one_task(tables: Tables, agents: list[dict[str, Any]]) -> Tables:
    experiment, task = tables.experiment, task_part(agents[0]["swept"])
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
        name: pd.concat(
            rows_of(getattr(tables, name), experiment, agent).assign(agent=here["label"])
            for agent, here in zip(agents, agents_here, strict=True)
        )
        for name in TABLE_NAMES
    }
    frames["summary"] = frames["summary"].sort_index()
    env_kwargs = experiment["env_kwargs"] | {name.removeprefix("env."): task[name] for name in task}
    env_kwargs.pop("horizon", None)
    here = {
        "env_kwargs": env_kwargs,
        "horizon": agents[0]["horizon"],
        "agents": agents_here,
        "sweep": {},
    }
    return Tables(experiment | here, **frames)


def standings(tables: Tables) -> pd.DataFrame:
    """For a race on one task: how far each agent is behind the leader, and its spread.

    The difference is taken run by run, over the runs that both played, since those share a world.
    """
    finals = {
        label: runs[tables.measure].to_numpy() for label, runs in tables.runs.groupby("agent")
    }
    leader, rows = finals[tables.summary["agent"].iloc[0]], []
    for label in tables.summary["agent"]:
        own, pairs = finals[label], min(len(finals[label]), len(leader))
        behind = pd.Series(own[:pairs] - leader[:pairs]) * (1 if tables.has_regret else -1)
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
