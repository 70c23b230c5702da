"""Play a fixed suite of tasks, and give an agent's scorecard beside ucb and thompson."""

import argparse
import sys

from bandit_gym.cli import options as shared

CARD = "scorecard.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", metavar="AGENT", help='a name or a class, as in moss or "my_agent.py:Mine(c=2)"'
    )
    shared.add_flags(parser, "jobs", out=shared.OUT_HELP)


def run(options: argparse.Namespace) -> int:
    from rich.console import Console

    from bandit_gym.csv_files import write_csv
    from bandit_gym.marks import is_compiled
    from bandit_gym.protocol import Agent
    from bandit_gym.race.execute.executors import local_executor
    from bandit_gym.race.plan.agent_text import parse_agent
    from bandit_gym.report.answer_files import unused_folder
    from bandit_gym.scorecard.card import shown
    from bandit_gym.scorecard.scoring import score
    from bandit_gym.scorecard.suite import PULLS

    executor = local_executor(options.jobs)
    folder = unused_folder(shared.out_folder(options.out, "score"), [CARD])
    agent = parse_agent(options.agent).build()
    if isinstance(agent, Agent) and not is_compiled(agent):
        print(f"The suite's {PULLS:,} pulls take minutes without @compiled.", file=sys.stderr)
    with executor:
        card = score([options.agent], executor)
    console = Console(markup=False, highlight=False)
    console.print(shown(card, options.agent))
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(card, folder / CARD)
    console.print(f"Saved: {folder / CARD}", soft_wrap=True, emoji=False)
    return 0
