"""The built-in agents on the scorecard's suite, as Markdown tables.

python benchmarks/leaderboard.py [--jobs 1] [--csv FILE]
"""

import argparse
from collections.abc import Sequence

import pandas as pd

from bandit_gym.catalog import declarations
from bandit_gym.protocol import Agent
from bandit_gym.race.execute.executors import local_executor
from bandit_gym.report.text import to_same_place
from bandit_gym.scorecard.card import ratio_text
from bandit_gym.scorecard.scoring import OVERALL, REFERENCE, score
from bandit_gym.scorecard.suite import SUITE

BEST_SHOWN = 3
# These need an argument, or a task far smaller than the suite's.
LEFT_OUT = ("meta", "doubling", "gittins", "bayes-optimal")
SETTINGS = ("horizon-ucb(cautious=True)",)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(cells), "|")
    print()


def print_overall(card: pd.DataFrame) -> None:
    """Agents that play every task come first, since only their overall figures compare."""
    counted = card[card["task"].isin([task.name for task in SUITE if task.in_overall])]
    tails = counted.pivot(index="task", columns="agent", values="p99")
    worse = tails.gt(tails[REFERENCE], axis=0).sum()
    overall = card[(card["task"] == OVERALL) & (card["tasks"] > 0)]
    rows = [
        [
            f"`{row.agent}`",
            ratio_text(row.ratio, row.ratio_low, row.ratio_high),
            f"{worse[row.agent]} of {row.tasks}",
        ]
        for row in overall.sort_values(["tasks", "ratio"], ascending=[False, True]).itertuples()
    ]
    print_table(["agent", OVERALL, f"99th percentile above `{REFERENCE}`'s"], rows)


def print_best(card: pd.DataFrame) -> None:
    rows = []
    for task in SUITE:
        own = card[card["task"] == task.name].set_index("agent")
        best = own.nsmallest(BEST_SHOWN, "regret")
        cells = [
            "`{}` {} ± {}".format(name, *to_same_place([row["regret"], row["regret_margin"]]))
            for name, row in best.iterrows()
        ]
        rows.append([task.name, *cells, *to_same_place([own["regret"][REFERENCE]])])
    print_table(["task", "first", "second", "third", f"`{REFERENCE}`"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--csv", help="a file for every agent's figures on every task")
    names = [
        name
        for name, each in declarations().items()
        if issubclass(each.cls, Agent) and each.goal == "regret" and name not in LEFT_OUT
    ]
    options = parser.parse_args()
    with local_executor(options.jobs) as executor:
        card = score([*names, *SETTINGS], executor)
    if options.csv:
        card.to_csv(options.csv, index=False)
    print_overall(card)
    print_best(card)


if __name__ == "__main__":
    main()
