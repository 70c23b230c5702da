"""TensorBoard logs: a folder for each agent, with the same tags, so that all share the charts."""

import html
import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from bandit_gym.engine.measures import Measure
from bandit_gym.files import drafted
from bandit_gym.race.plan.sweep import RULES
from bandit_gym.race.results.standings import rows_by_name
from bandit_gym.race.results.tables import Tables
from bandit_gym.race.store.folder import safe_name
from bandit_gym.race.store.table_files import EVENTS
from bandit_gym.report.text import one_line

ARMS_LISTED = 100
SHOWN = ("summary", "curves", "progress", "arms")


def write_logs(tables: Tables, folder: Path) -> None:
    """Replace the logs as a whole, so that a race that went on has each point once."""
    experiment, measures = tables.experiment, tables.measures
    spellings = Counter(agent["name"].casefold() for agent in experiment["agents"])
    rows = {name: rows_by_name(getattr(tables, name), experiment) for name in SHOWN}
    for agent in experiment["agents"]:
        if agent["name"] in rows["summary"]:
            name = safe_name(agent["name"], unique=spellings[agent["name"].casefold()] > 1)
            own = {table: rows[table][agent["name"]] for table in SHOWN}
            write_log(folder / name, summaries(settings(experiment, agent), measures, own))


def write_log(folder: Path, steps: Iterable[tuple[int, Any]]) -> None:
    """Replace a folder's log with these (step, summary) pairs."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(EVENTS.format("*")):
        old.unlink()
    now = time.time()
    with drafted(folder / EVENTS.format(time.time_ns())) as file:
        writer = RecordWriter(file)
        writer.write(Event(wall_time=now, file_version="brain.Event:2").SerializeToString())
        for step, summary in steps:
            writer.write(Event(wall_time=now, step=step, summary=summary).SerializeToString())


def scalars(values: Mapping[str, float]) -> Any:
    return Summary(value=[Summary.Value(tag=tag, simple_value=at) for tag, at in values.items()])


def series_of(measure: Measure, curve: pd.DataFrame) -> dict[str, Any]:
    values, rounds = curve[measure.name].to_numpy(), curve["round"].to_numpy()
    if measure.is_share:
        so_far = (values * np.diff(rounds, prepend=0)).cumsum() / rounds
        return {measure.name: so_far, f"recent_{measure.name}": values}
    if measure.per_round:
        return {measure.per_round: values / rounds}
    return {measure.name: values}


def summaries(
    hparams: dict[str, Any], measures: Iterable[Measure], own: dict[str, pd.DataFrame]
) -> Iterator[tuple[int, Any]]:
    yield 0, hparams_pb(hparams, start_time_secs=0)
    rounds, arms = own["curves"]["round"], own["arms"]
    series: dict[str, Any] = {}
    for measure in measures:
        if measure.table:
            series |= series_of(measure, own[measure.table])
        else:
            names = measure.columns if measure.interval == "runs" else [measure.name]
            finals = {f"race/{name}": own["summary"][name].item() for name in names}
            yield rounds.iloc[-1], scalars(finals)
    tags = [f"race/{name}" for name in series]
    for round_, *values in zip(rounds, *series.values(), strict=True):
        yield round_, scalars(dict(zip(tags, values, strict=True)))
    shown = arms.iloc[np.sort(np.argsort(-arms["pulls"].to_numpy(), kind="stable")[:1000])]
    for arm, pulls in zip(shown["arm"], shown["pulls"], strict=True):
        yield arm, scalars({"race/pulls_by_arm": pulls})
    rows = [
        f"| {row['arm']} | {as_markdown(row['name'])} | {row['pulls']:,.1f} |"
        for row in arms.nlargest(ARMS_LISTED, "pulls").to_dict("records")
    ]
    yield 0, text_pb("arms", "\n".join(["| arm | name | mean pulls |", "|---|---|---|", *rows]))


def settings(experiment: dict[str, Any], agent: dict[str, Any]) -> dict[str, Any]:
    given = {f"env.{name}": value for name, value in experiment["env_kwargs"].items()}
    shared = {"env": experiment["env"], "seed": experiment["seed"], "horizon": agent["horizon"]}
    shared |= {name: experiment[name] for name in RULES}
    values = {"agent": agent["label"], "runs": agent["runs"], **shared, **given, **agent["swept"]}
    return {
        name: value if isinstance(value, str | int | float) else json.dumps(value)
        for name, value in values.items()
    }


def as_markdown(name: str) -> str:
    """Text that TensorBoard's Markdown shows as it is."""
    escaped = html.escape(one_line(name, 300), quote=False)
    return re.sub(r"[\\`*_\[\]|]", lambda match: f"&#{ord(match[0])};", escaped)
