"""A race's ranking and verdicts as words, for the terminal and the page."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from bandit_gym.engine.measures import Measure
from bandit_gym.inference.intervals import margin
from bandit_gym.race.results.standings import rows_by_name
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.stopping import stopping_notes
from bandit_gym.report.text import figure, one_line, to_same_place, with_margin


def ranking_cells(tables: Tables, standings: pd.DataFrame) -> dict[str, list[str]]:
    """The columns of the ranking, by their headings."""
    summary, first = tables.summary, tables.ranked_by
    behind = map(with_margin, standings["behind_leader"], standings["margin"])

    def column(measure: Measure) -> tuple[str, list[str]]:
        means = summary[measure.name]
        if measure.is_share:
            return measure.label, ["" if math.isnan(each) else f"{each:.0%}" for each in means]
        if measure.is_flag and measure != first:
            pairs = zip(means * summary["runs"], means, strict=True)
            return measure.label, [f"{n:,.0f} ({mean:.1%})" if n else "0" for n, mean in pairs]
        if measure.interval == "runs":
            rows = summary.to_dict("records")
            return f"{measure.label} (95% interval)", with_intervals(measure, rows)
        if measure.table and measure != first:
            return measure.label, list(map(figure, means))
        margins = margin(summary[measure.error], summary["runs"])
        return f"{measure.label} ± 95%", list(map(with_margin, means, margins))

    columns = {
        "agent": list(summary["agent"]),
        "runs": [f"{runs:,}" for runs in summary["runs"]],
        **dict(map(column, filter(None, [tables.lead, first]))),
        "behind leader": ["", *list(behind)[1:]],
        "median": [] if first.is_flag else list(map(figure, standings["median"])),
        "95th": [] if first.is_flag else list(map(figure, standings["p95"])),
        "lower bound" if tables.experiment["delta"] else "bound": list(
            map(figure, summary["bound"])
        ),
        **dict(column(measure) for measure in tables.measures if measure != first),
        "seconds": [f"{seconds:.2f}" for seconds in summary["seconds"]],
    }
    return {heading: column for heading, column in columns.items() if any(column)}


def with_intervals(measure: Measure, rows: Sequence[Mapping[Any, Any]]) -> list[str]:
    """`mean (low to high)` for each row, of a measure whose interval holds the runs."""
    shown = to_same_place([row[name] for row in rows for name in measure.columns])
    triples = zip(shown[::3], shown[1::3], shown[2::3], strict=True)
    return [f"{mean} ({low} to {high})" if low else mean for mean, low, high in triples]


def verdicts(tables: Tables, standings: pd.DataFrame) -> list[str]:
    summary, notes = tables.summary, stopping_notes(tables)
    leader, *others = standings.to_dict("records")
    for measure in (each for each in tables.measures if each.interval == "runs"):
        notes.append(
            f"The interval of the {measure.label} holds 95% of the runs: the table's doubt and the"
            " agent's luck. A ± is only the error of the simulation."
        )
        if few := list(summary["agent"][summary["runs"] < measure.least_runs]):
            notes.append(
                f"With fewer than {measure.least_runs:,} runs that interval tends to be too short:"
                f" {', '.join(map(one_line, few))}."
            )
    if close := [one_line(row["agent"]) for row in others if not row["distinguishable"]]:
        notes.append(f"These runs cannot tell {one_line(leader['agent'])} from {', '.join(close)}.")
    if summary["runs"].min() < min(summary["runs"].max(), tables.experiment["runs"]):
        notes.append(
            "RL learners had fewer runs (--rl-runs). A difference is over the runs both played."
        )
    if (wanted := tables.experiment["measures"][0]["label"]) != (used := tables.ranked_by.label):
        notes.append(f"The env reports no {wanted}, so agents rank by {used}.")
    return notes


def winners_in_words(tables: Tables) -> list[str]:
    """The best setting of each swept agent, with its figure on fresh seeds."""
    if tables.winners is None:
        return []
    measure, lead = tables.ranked_by, tables.lead
    flags = [each for each in tables.measures if each.is_flag and each != measure]
    which = f" {measure.label}" if lead or flags else ""
    return [
        f"Best setting: {one_line(name, 120)}. On fresh seeds it has{which}"
        f" {with_margin(row[measure.name], margin(row[measure.error], row['runs']))}"
        f" (it won with {figure(row['in_sweep'])})."
        + (f" Its {lead.label} there is {with_intervals(lead, [row])[0]}." if lead else "")
        + "".join(
            f" It is {m.label} in {row[m.name]:.1%} of those runs." for m in flags if row[m.name]
        )
        for name, rows in rows_by_name(tables.winners, tables.experiment).items()
        for row in rows.to_dict("records")
    ]
