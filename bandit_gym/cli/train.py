"""Race agents on a task, and write a table, a plot and TensorBoard logs."""

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bandit_gym.cli import options as shared
from bandit_gym.errors import AgentError, InputError

if TYPE_CHECKING:
    from bandit_gym.api import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = "Bandit-TwoArm-v0, or Bandit-Data-v0 with --data"
    shared.add_env(parser, default, 'gap=0.2 or "means=[0.2,0.5]"')
    parser.add_argument("--data", metavar="FILE", help="your own table; - is standard input")
    parser.add_argument(
        "--agents",
        nargs="+",
        action="extend",
        metavar="AGENT",
        help='who races, as in ucb "etc(m=50)" my_agent.py:Mine (default: all that fit the task)',
    )
    parser.add_argument(
        "--runs",
        type=shared.count,
        metavar="N",
        help="runs of each agent (default: 1000; fewer on very large tasks)",
    )
    parser.add_argument(
        "--rl-runs", type=shared.count, metavar="N", help="runs of each RL learner (default: 8)"
    )
    parser.add_argument(
        "--sweep",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=LIST",
        help='race every combination, as in "etc.m=[5,20]" "env.gap=[0.1,0.5]" "horizon=[100,500]"',
    )
    parser.add_argument(
        "--update-every",
        type=shared.count,
        default=1,
        metavar="N",
        help="rewards arrive together, after every N rounds (default: 1)",
    )
    parser.add_argument(
        "--delay", type=float, default=0, metavar="N", help="each reward first waits N rounds"
    )
    parser.add_argument(
        "--random-delay", action="store_true", help="make each wait geometric, with that mean"
    )
    parser.add_argument(
        "--goal", default="regret", metavar="GOAL", help="regret (the default), or best-arm"
    )
    parser.add_argument(
        "--delta",
        type=float,
        metavar="P",
        help="stop when sure, wrong with at most this chance; without it --horizon is a budget",
    )
    parser.add_argument(
        "--epsilon",
        type=float,
        default=0.0,
        metavar="GAP",
        help="arms this near the best are right",
    )
    parser.add_argument(
        "--threshold",
        default="proven",
        metavar="KIND",
        help="of the shared stopping rule: proven (the default), or heuristic, with no proof",
    )
    parser.add_argument(
        "--checkpoints",
        default="linear",
        metavar="SPACING",
        help="of the rounds at which curves are kept: linear (the default), or log for a log axis",
    )
    shared.add_seed(parser)
    shared.add_jobs(parser)
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="play on a trusted Dask cluster, as in tcp://host:8786"
    )
    shared.add_out(parser, "write to, or to go on from")
    parser.add_argument("--no-compile", action="store_true", help="run as Python, for a debugger")


def run(options: argparse.Namespace) -> int:
    from bandit_gym.api import run_race
    from bandit_gym.race.execute.brief import executor_for
    from bandit_gym.race.execute.cluster import DaskAtAddress
    from bandit_gym.race.plan.environment import core_of
    from bandit_gym.race.plan.race import plan_race
    from bandit_gym.race.plan.sweep import RULES
    from bandit_gym.race.store.folder import safe_name

    env_kwargs = shared.assignments("--env-kwargs", options.env_kwargs)
    if options.data is not None and env_kwargs.setdefault("data", options.data) != options.data:
        raise InputError("the table is given twice, by --data and in --env-kwargs")
    race = plan_race(
        options.env or ("Bandit-Data-v0" if "data" in env_kwargs else "Bandit-TwoArm-v0"),
        options.agents,
        env_kwargs=env_kwargs,
        horizon=options.horizon,
        runs=options.runs,
        rl_runs=options.rl_runs,
        seed=options.seed,
        sweep=shared.assignments("--sweep", options.sweep),
        compile=not options.no_compile,
        checkpoints=options.checkpoints,
        **{name: getattr(options, name) for name in RULES},
    )
    for note in filter(None, [race.reading, *race.notes]):
        print(note, flush=True)
    out = shared.out_folder(options.out, safe_name(core_of(race.env)))
    if options.cluster is None:
        # A debugger can only stop in this process.
        executor = executor_for(
            race, 1 if options.no_compile and options.jobs is None else options.jobs
        )
    else:
        executor = DaskAtAddress(options.cluster, options.jobs)
    try:
        with executor:
            run_race(race, executor, out, progress=True, show=show_table)
    except AgentError as error:
        if error.results:
            show_files(out)
        raise
    except (KeyboardInterrupt, OSError, MemoryError):
        words = ["bandit-gym", *options.words, *([] if options.out else ["--out", str(out)])]
        print(f"\nStopped. To go on from here:\n  {shlex.join(words)}", file=sys.stderr)
        raise
    show_files(out)
    return 0


def show_table(results: "Results") -> None:
    from rich.console import Console

    from bandit_gym.report.terminal import ranking

    print()
    console = Console(width=None if sys.stdout.isatty() else 200)
    console.print(ranking(results, console.width))


def show_files(out: Path) -> None:
    print(f"\nPlot and tables: {out}")
    print(f"Report:          {out / 'report.html'}")
    print(f"TensorBoard:     tensorboard --logdir {shlex.quote(str(out / 'tensorboard'))}")
