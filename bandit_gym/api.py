"""`compare`, `load` and `Results`: the races, joined to their plots and files."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import pandas as pd

from bandit_gym.arguments import flag
from bandit_gym.csv_files import write_csv
from bandit_gym.files import folder_path
from bandit_gym.protocol import Agent, CustomTask, Learner, Problem
from bandit_gym.race.execute.agent_runs import AgentRuns, BatchStore
from bandit_gym.race.execute.brief import executor_for
from bandit_gym.race.execute.cluster import users_executor
from bandit_gym.race.execute.executors import Executor, RemoteExecutor
from bandit_gym.race.execute.scheduler import Scheduler, require_portable
from bandit_gym.race.plan.race import Race, plan_race
from bandit_gym.race.results.failures import race_error
from bandit_gym.race.results.standings import by_task, in_rank_order, standings
from bandit_gym.race.results.tables import Tables, tabulate
from bandit_gym.race.results.winners import rematch, winners_table
from bandit_gym.race.store.extending import claimed
from bandit_gym.race.store.manifest import describe
from bandit_gym.race.store.run_curves import StoredRunCurves, write_run_curves
from bandit_gym.race.store.table_files import read_tables, write_tables
from bandit_gym.report.choices import checked_choices
from bandit_gym.report.lead import leads_in_words
from bandit_gym.report.progress import race_progress

if TYPE_CHECKING:
    from concurrent import futures

    from distributed import Client
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Contestant = str | Agent | Learner


class Results(Tables):
    """A race's tables: `summary`, `runs`, `curves`, `progress` and `arms`, as DataFrames."""

    @property
    def standings(self) -> pd.DataFrame:
        """Each agent's paired difference from its task's leader, its median and 95th percentile."""
        table = pd.concat(map(standings, by_task(self)), ignore_index=True)
        return table.assign(
            **{name: self.summary[name] for name in ["agent", *self.experiment["sweep"]]}
        )

    @property
    def has_regret(self) -> bool:
        return any(each.name == "cumulative_regret" for each in self.measures)

    def plot(
        self,
        ax: "Axes | None" = None,
        agents: str | Iterable[str] | None = None,
        measure: str | None = None,
        band: str | Sequence[float] | None = "se",
        log: str | None = None,
        lower_bound: bool = False,
        labels: Mapping[str, str] | Iterable[str] | None = None,
        *,
        colors: Mapping[str, Any] | Iterable[Any] | None = None,
    ) -> "Figure":
        """Draw a measure against the round or, after a sweep, against each swept value.

        Args:
            ax: The axes to draw on. By default those of a new pyplot figure, whose `savefig` keeps
                the text of a PDF or SVG file as text.
            agents: Those to draw, in this order. By default all, best first. Naming a sweep's
                settings, such as "etc [m=5]", draws their curves.
            measure: A measure's column in `summary`. By default the goal's main one.
            band: "se" for the 95% interval of the mean, two quantiles of the runs such as
                (0.1, 0.9), or None.
            log: The axes that are logarithmic: "x", "y" or "xy".
            lower_bound: Add Lai and Robbins's line, which needs separate arms with fixed means.
            labels: The legend's words, as a dict by agent or a list in the order of `agents`. They
                may hold mathematics between dollar signs. With labels, the figure has no title and
                its legend has no numbers.
            colors: Matplotlib's colours, given as `labels` are.

        Raises:
            InputError: A choice is wrong, or these results cannot show it.
        """
        from bandit_gym.report.plot import plot

        choices = checked_choices(self, agents, labels, band, log, lower_bound, colors)
        return plot(self, ax, measure, choices)

    def to_latex(
        self,
        agents: str | Iterable[str] | None = None,
        measures: str | Iterable[str] | None = None,
        labels: Mapping[str, str] | Iterable[str] | None = None,
    ) -> str:
        """The ranking as a `tabular` for LaTeX's booktabs package, with its notes as comments.

        A leader is bold only if the runs tell it from every other agent of the race.

        Args:
            agents: Those to list, in this order. They keep their ranks in the whole race.
            measures: The columns. By default what ranks, and the task's own measures.
            labels: As in `plot`. All text is escaped, but for a label's mathematics.
        """
        from bandit_gym.report.latex import as_latex

        return as_latex(self, measures, checked_choices(self, agents, labels))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, plots, page and TensorBoard logs. A folder in use is refused."""
        path = folder_path("folder", folder)
        # Stored curves are read now, before their own folder can be written over.
        whole = replace(self, run_curves=dict(self.run_curves))
        with claimed(path, self.experiment):
            write_all(whole, path)
            write_run_curves(whole, path)

    def __repr__(self) -> str:
        return "\n".join([*leads_in_words(self), self.summary.to_string(index=False)])

    def _repr_html_(self) -> str:
        from bandit_gym.report.race_notebook import race_as_html

        return race_as_html(self)


def load(folder: str | os.PathLike[str]) -> Results:
    """Read back a folder from `train.py`, `compare(out=…)` or `Results.save`."""
    tables = in_rank_order(read_tables(path := folder_path("folder", folder)))
    return Results(**vars(replace(tables, run_curves=StoredRunCurves(tables, path))))


def compare(
    env: str | CustomTask | gym.Env[Any, Any] | Callable[..., CustomTask | gym.Env[Any, Any]],
    agents: Contestant | Iterable[Contestant] | Mapping[str, Contestant] | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    horizon: int | None = None,
    runs: int | None = None,
    rl_runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: "futures.Executor | Client | None" = None,
    out: str | os.PathLike[str] | None = None,
    sweep: Mapping[str, Collection[Any]] | None = None,
    problem: Problem | None = None,
    record: bool = False,
    compile: bool = True,
    progress: bool = True,
    update_every: int = 1,
    delay: float = 0,
    random_delay: bool = False,
    goal: str = "regret",
    delta: float | None = None,
    epsilon: float = 0.0,
    threshold: str = "proven",
    checkpoints: str = "linear",
) -> Results:
    """Race agents on a task. In each run, all of them meet the same world.

    Args:
        env: An id, such as "Bandit-TwoArm-v0"; a task of your own, as a class, an object or
            "file.py:Class"; or, with `problem`, any Gymnasium env, its id, or what makes one.
        agents: Texts such as "etc(m=50)" or "mine.py:Mine", or objects, or a dict of either by
            label. Objects are copied, never changed. By default, all built-in agents that fit.
            A trained stable-baselines3 or sb3-contrib model plays frozen.
        env_kwargs: The env's arguments.
        horizon: Pulls in a run. By default, the env's.
        runs: Runs of each `Agent`. By default 1,000, and fewer on very large tasks.
        rl_runs: Runs of each `Learner`. By default 8, and at most `runs`.
        seed: Decides every run's seeds; see `run_seeds`.
        jobs: Worker processes, by default one a core. With 1, play in this process, as a brief race
            of built-in agents does by default.
        executor: A Dask `Client` or any `concurrent.futures.Executor`, to play on instead. It runs
            the code that is sent to it, and is left open. `jobs` then caps the jobs at a time.
        out: A folder to write to as the race goes, and to go on from if it was cut short.
        sweep: Lists of values, by names such as "etc.m", "env.gap", "horizon" and "delay".
        problem: What agents may know of an env that is not one of ours.
        record: Keep every action and reward, in the result's `actions` and `rewards`.
        compile: If false, run every agent as Python, for a debugger.
        progress: Show progress bars, if there is a terminal.
        update_every: Rewards arrive together, after every so many rounds.
        delay: Each reward first waits this many rounds.
        random_delay: Make each wait geometric, with `delay` as its mean.
        goal: "regret", or "best-arm" to name the best arm.
        delta: Stop when sure, and be wrong with at most this chance. `horizon` is then a cap, by
            default 10**7. Without a delta, it is a budget.
        epsilon: An arm that is at most this far below the best is right too.
        threshold: That of the shared stopping rule: "proven", or "heuristic", which has no proof.
        checkpoints: Keep curves at up to 1,000 evenly spaced rounds ("linear"), or at up to 100
            that are evenly spaced on a log axis ("log").

    Raises:
        InputError: A setting is wrong. Nothing has been played or written.
        AgentError: An agent failed. The others played on, and are in the error's `results`.
            Its own finished runs are in the error's `runs`, and in `out`.
        OSError: The disk or the cluster failed. What had been played is in `out`.
    """
    race = plan_race(
        env,
        agents,
        env_kwargs=env_kwargs,
        horizon=horizon,
        runs=runs,
        rl_runs=rl_runs,
        seed=seed,
        sweep=sweep,
        problem=problem,
        record=record,
        compile=compile,
        update_every=update_every,
        delay=delay,
        random_delay=random_delay,
        goal=goal,
        delta=delta,
        epsilon=epsilon,
        threshold=threshold,
        checkpoints=checkpoints,
    )
    folder = None if out is None else folder_path("out", out)
    with executor_for(race, jobs) if executor is None else users_executor(executor, jobs) as chosen:
        return run_race(race, chosen, folder, flag("progress", progress))


def run_race(
    race: Race,
    executor: Executor,
    out: Path | None,
    progress: bool,
    show: Callable[[Results], None] = lambda results: None,
) -> Results:
    """`show` gets the results before their plots and logs are made, which takes seconds."""
    if isinstance(executor, RemoteExecutor):
        require_portable(race)
    experiment, results = describe(race), None

    def play(race: Race, store: BatchStore | None) -> list[AgentRuns]:
        with race_progress(race, progress) as show:
            return Scheduler(race, executor, store, show).play()

    with claimed(out, experiment, (race, play)) if out else nullcontext() as folder:
        played = play(race, folder)
        if finished := [each.merged for each in played if not each.failure]:
            tables = in_rank_order(tabulate(experiment, finished))
            final, won_with = rematch(race, finished, tables.ranked_by)
            replays = play(final, folder) if won_with else []
            played += replays
            if replays and not any(each.failure for each in replays):
                table = winners_table(final, won_with, [each.merged for each in replays])
                tables = replace(tables, winners=table)
            results = Results(**vars(tables))
            try:
                show(results)
            finally:  # a reader who has left, as `head` does, must not cost the files
                if out:
                    write_all(results, out)
    if (failed := [each for each in played if each.failure]) or results is None:
        raise race_error(failed, results)
    return results


def write_all(results: Results, folder: Path) -> None:
    from bandit_gym.report.figures import save_figure
    from bandit_gym.report.page import write_page
    from bandit_gym.report.plot import save_race
    from bandit_gym.report.sweep_plot import sweep_figure
    from bandit_gym.report.tensorboard_logs import write_logs

    write_tables(results, folder)
    save_race(results, folder / "regret.png")
    if results.experiment["sweep"]:
        save_figure(sweep_figure(results), folder / "sweep.png")
    write_csv(results.standings, folder / "standings.csv")
    write_page(results, folder / "report.html")
    write_logs(results, folder / "tensorboard")
