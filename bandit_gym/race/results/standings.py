"""Reading a race's tables: one task at a time, and with honest comparisons."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_gym.inference.intervals import is_above
from bandit_gym.inference.paired import paired_difference
from bandit_gym.inference.ranks import Pairs, compare_pairs, rank_order
from bandit_gym.protocol import Floats
from bandit_gym.race.plan.sweep import cells, changes_task, name_with
from bandit_gym.race.results.tables import TABLE_NAMES, Tables
from bandit_gym.settings import RULES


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


def finals_of(tables: Tables) -> list[Floats]:
    """For a race on one task: each run's value of what ranks, in the order of the summary."""
    runs, name = rows_by_label(tables.runs), tables.measure
    return [runs[label][name].to_numpy(float) for label in tables.summary["agent"]]


def breaks_delta(rows: pd.DataFrame, delta: float | None) -> NDArray[np.bool_]:
    """Whether each row of a summary is wrong more often than delta allows, beyond chance."""
    records = rows.to_dict("records")
    return np.array([bool(delta and is_above(r["wrong"], r["runs"], delta)) for r in records])


def pairs_of(tables: Tables) -> Pairs:
    """For a race on one task: every two agents compared, in the order of the summary."""
    measure = tables.ranked_by
    difference, beats = compare_pairs(
        [measure.sign * each for each in finals_of(tables)], measure.is_flag
    )
    # Stopping at once takes the fewest pulls, so breaking delta loses to keeping it.
    breaks = breaks_delta(tables.summary, tables.experiment["delta"])
    beats = np.where(breaks[:, None] == breaks, beats, breaks)
    # With enough runs, any gap that noise put into a table would tell the agents apart.
    return Pairs(difference, beats & tables.has_verdict)


def in_rank_order(tables: Tables) -> Tables:
    """The tables with each task's agents best first, also where their means alone would mislead."""
    if tables.summary["runs"].nunique() == 1 and tables.experiment["goal"] == "regret":
        return tables
    rows: list[int] = []
    for task in by_task(tables):
        summary, measure, pairs = task.summary, task.ranked_by, pairs_of(task)
        breaks = breaks_delta(summary, task.experiment["delta"])
        for who in np.flatnonzero(~breaks), np.flatnonzero(breaks):
            own, among = summary.iloc[who], pairs.among(who)
            order = rank_order(list(measure.sign * own[measure.name]), list(own["runs"]), among)
            rows += list(own.index[order])
    return replace(tables, summary=tables.summary.loc[rows].reset_index(drop=True))


def standings(tables: Tables) -> pd.DataFrame:
    """For a race on one task: each agent's distance from the leader, its spread and its rank.

    The difference is taken run by run, over the runs that both played, since those share a world.
    `rank_low` and `rank_high` are the best and the worst rank that the runs leave open.
    """
    finals, pairs, rows = finals_of(tables), pairs_of(tables), []
    leader, beats, sign = finals[0], pairs.beats, tables.ranked_by.sign
    for place, (label, own) in enumerate(zip(tables.summary["agent"], finals, strict=True)):
        behind = paired_difference(sign * own, sign * leader)
        if not place and behind.runs > 1:
            behind = replace(behind, margin=0.0)  # the leader's distance from itself is certain
        rows.append(
            {
                "agent": label,
                "paired_runs": behind.runs,
                "behind_leader": behind.mean,
                "margin": behind.margin if tables.has_verdict else np.nan,
                "distinguishable": bool(beats[0, place]),
                "median": np.median(own),
                "p95": np.percentile(own, 95),
                "rank": place + 1,
                "rank_low": min(place, int(beats[:, place].sum())) + 1,
                "rank_high": max(place + 1, len(finals) - int(beats[place].sum())),
            }
        )
    return pd.DataFrame(rows)
