"""The classic agents on the scorecard's suite, as Markdown tables.

python benchmarks/leaderboard.py [--jobs 1]
"""

import argparse
import math
from collections.abc import Sequence

import pandas as pd

from bandit_gym.race.execute.executors import local_executor
from bandit_gym.race.plan.entrants import default_names
from bandit_gym.report.text import with_margin
from bandit_gym.scorecard.scoring import OVERALL, REFERENCE, ratio_text, score
from bandit_gym.scorecard.suite import SUITE

BEST_SHOWN = 5
MULTI_ARMED = [task.name for task in SUITE if task.env in ("Bernoulli", "Gaussian")]


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(cells), "|")
    print()


def print_multi_armed(card: pd.DataFrame) -> None:
    """Agents that play every task come first, since only their overall figures compare."""
    ratios = card.pivot(index="agent", columns="task", values="ratio")[MULTI_ARMED]
    overall = card[(card["task"] == OVERALL) & (card["tasks"] > 0)]
    rows = [
        [
            f"`{row.agent}`",
            ratio_text(row.ratio, row.ratio_low, row.ratio_high),
            *("" if math.isnan(each) else f"{each:.2f}" for each in ratios.loc[row.agent]),
        ]
        for row in overall.sort_values(["tasks", "ratio"], ascending=[False, True]).itertuples()
    ]
    print_table(["agent", OVERALL, *MULTI_ARMED], rows)


def print_best(card: pd.DataFrame, task: str) -> None:
    rows = [
        [
            f"`{row.agent}`",
            with_margin(row.regret, row.regret_margin),
            ratio_text(row.ratio, row.ratio_low, row.ratio_high),
        ]
        for row in card[card["task"] == task].nsmallest(BEST_SHOWN, "regret").itertuples()
    ]
    print_table([task, "regret", f"over `{REFERENCE}`"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    with local_executor(parser.parse_args().jobs) as executor:
        card = score(default_names(learners=False), executor)
    print_multi_armed(card)
    for task in SUITE:
        if task.name not in MULTI_ARMED:
            print_best(card, task.name)


if __name__ == "__main__":
    main()
