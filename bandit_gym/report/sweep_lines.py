"""A measure against one swept name, as the points that a chart draws."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from bandit_gym.engine.measures import Measure
from bandit_gym.race.plan.sweep import is_numeric, name_with
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.bands import final_intervals
from bandit_gym.report.choices import Band, Series, all_series

Result: TypeAlias = tuple[str, dict[str, Any], Sequence[float]]
"""Whose it is, its swept values, and its numbers."""
Point: TypeAlias = tuple[float, ...]
"""The swept value, or its place in the list if it is no number, and then a result's numbers."""


def in_sweep_order(tables: Tables) -> list[Series]:
    order = {agent["name"]: place for place, agent in enumerate(tables.experiment["agents"])}
    return sorted(all_series(tables), key=lambda each: order[each.agent["name"]])


def sweep_lines(
    tables: Tables, every: list[Series], name: str, measure: Measure, band: Band
) -> dict[str, list[Point]]:
    """The lines of these agents' means, with their intervals' ends."""
    results = [
        (each.agent["label"], each.agent["swept"], (each.row[measure.name], *ends))
        for each, ends in zip(every, final_intervals(tables, every, measure, band), strict=True)
    ]
    return lines_of(results, name, tables.experiment["sweep"][name])


def lines_of(results: Iterable[Result], name: str, values: list[Any]) -> dict[str, list[Point]]:
    """A line for each combination of an owner and the other swept values, by its label."""
    lines: dict[str, list[Point]] = {}
    for owner, swept, numbers in results:
        # What the sweep leaves alone is a level line.
        for value in [swept[name]] if name in swept else values:
            x = value if is_numeric(values) else values.index(value)
            lines.setdefault(line_label(owner, swept, name), []).append((x, *numbers))
    return {label: sorted(points) for label, points in lines.items()}


def line_label(owner: str, swept: dict[str, Any], name: str) -> str:
    return name_with(owner, {key: value for key, value in swept.items() if key != name})
