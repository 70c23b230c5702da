"""The words that a summary begins with, if a measure is a difference from a baseline."""

import math
from typing import Any

import pandas as pd

from bandit_gym.engine.measures import Measure
from bandit_gym.race.results.standings import by_task, rows_by_label
from bandit_gym.race.results.tables import ENDS, Tables
from bandit_gym.report.ranking import with_interval
from bandit_gym.report.text import headline, one_line, to_same_place


def lead_in_words(tables: Tables) -> list[str]:
    """For a race on one task: the verdict, the figure that it rests on, and the task's notes."""
    if (measure := tables.lead) is None:
        return []
    rows, row = tables.summary.to_dict("records"), best_supported(tables.summary, measure)
    mean, low, high = to_same_place(*(row[name] for name in measure.columns))
    interval = f" (95% interval {low} to {high})" if low else ""
    lines = [
        verdict(tables, measure),
        f"With {one_line(row['agent'])}, the {titled(tables, measure)} is {mean}"
        f" over {tables.experiment['horizon']:,} pulls{interval}.",
    ]
    if row["runs"] >= measure.least_runs:
        lines.append(share_ahead(rows_by_label(tables.runs)[row["agent"]][measure.name]))
        leader = next(each for each in rows if each["runs"] >= measure.least_runs)
        if leader["agent"] != row["agent"]:
            lines.append(
                f"{one_line(leader['agent'])} ranks higher, but its interval reaches 0:"
                f" {with_interval(measure, leader)}."
            )
    return [*lines, *tables.about(measure).get("notes", [])]


def share_ahead(values: "pd.Series[float]") -> str:
    """A sentence on the runs above 0, which says if their share is within noise of the verdict."""
    share, tail = float((values > 0).mean()), ENDS[0]
    said = f"It is ahead in {(values > 0).sum():,} of {len(values):,} runs."
    if abs(1 - share - tail) > 2 * math.sqrt(tail * (1 - tail) / len(values)):
        return said
    return f"{said} That is a close call, which another seed may decide the other way."


def leads_in_words(tables: Tables) -> list[str]:
    """The same for any race. In a sweep, each task's lines follow its headline."""
    tasks = by_task(tables) if tables.lead else []
    if len(tasks) == 1:
        return lead_in_words(tasks[0])
    return [line for task in tasks for line in (headline(task.experiment), *lead_in_words(task))]


def verdict(tables: Tables, measure: Measure) -> str:
    row, claim = best_supported(tables.summary, measure), f"a {measure.label}"
    if row["runs"] < measure.least_runs:
        return (
            f"These runs are too few to say whether this table shows {claim} over"
            f" {measure.baseline}: that takes {measure.least_runs:,}."
        )
    shows = "shows" if row[measure.low] > 0 else "does not show"
    return f"This table {shows} {claim} over {measure.baseline}."


def best_supported(summary: pd.DataFrame, measure: Measure) -> dict[Any, Any]:
    """The first in rank of the agents with enough runs, and of those with an interval above 0."""
    return min(
        summary.to_dict("records"),
        key=lambda row: (row["runs"] < measure.least_runs, not row[measure.low] > 0),
    )


def titled(tables: Tables, measure: Measure) -> str:
    """The measure's title, with its unit if it has one."""
    unit = tables.about(measure).get("unit")
    return f"{measure.title} in '{one_line(unit, 40)}'" if unit else measure.title
