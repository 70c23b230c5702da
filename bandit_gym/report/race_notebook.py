"""A race in Jupyter: the terminal's ranking and notes, and the plot."""

from collections.abc import Iterator

from bandit_gym.race.results.standings import by_task, standings
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.answers import Part, Table
from bandit_gym.report.figures import SIZE, new_figure
from bandit_gym.report.headline import headline
from bandit_gym.report.lead import lead_in_words
from bandit_gym.report.notebook import as_html
from bandit_gym.report.plot import draw_race, height_of
from bandit_gym.report.ranking import directions, ranking_cells, verdicts
from bandit_gym.report.sweep_plot import sweep_figure
from bandit_gym.report.winners import winners_in_words

MOST_TASKS, MOST_ROWS = 8, 60


def race_as_html(tables: Tables) -> str:
    tasks, measure = by_task(tables), tables.lead or tables.first_drawn
    parts = [part for task in tasks[:MOST_TASKS] for part in task_parts(task)]
    if hidden := len(tasks[MOST_TASKS:]):
        parts.append(f"The sweep has {hidden:,} more tasks. The summary lists all.")
    if tables.experiment["sweep"]:
        figure = sweep_figure(tables)
    else:
        draw_race(tables, figure := new_figure((SIZE[0], height_of(tables, measure))), measure)
    return as_html([*parts, *winners_in_words(tables)], figure, f"The agents' {measure.title}")


def task_parts(tables: Tables) -> Iterator[Part]:
    places = standings(tables)
    cells = ranking_cells(tables, places)
    rows = list(zip(*cells.values(), strict=True))
    hidden = len(rows[MOST_ROWS:])
    note = f"and {hidden:,} more. The summary lists all." if hidden else ""
    yield headline(tables.experiment)
    yield "\n".join(lead_in_words(tables))
    yield Table(directions(tables), list(cells), rows[:MOST_ROWS], note, list(cells).index("agent"))
    yield "\n".join(verdicts(tables, places))
