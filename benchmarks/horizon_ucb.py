"""`horizon-ucb` against `thompson` on tasks that it was not tuned on, as a Markdown table.

python benchmarks/horizon_ucb.py [--jobs 1]

These tasks and their seeds were fixed before any tuning. Never choose a constant by them.
"""

import argparse

import numpy as np

from bandit_gym.race.execute.executors import local_executor
from bandit_gym.report.text import figure, with_margin
from bandit_gym.scorecard.scoring import (
    Ratio,
    geometric_mean,
    interval_of,
    play,
    ratio_of,
    ratio_text,
)
from bandit_gym.scorecard.suite import SuiteTask, bernoulli, evenly, gaussian

OURS = "agents.stochastic.horizon_ucb:HorizonUCB"
FIRST_SEED = 7100
RARE_TEN = [0.1] + [0.05, 0.02, 0.01] * 3
BETA_TWELVE = {"n_arms": 12, "alpha": 2, "beta": 5}

HELD_OUT = [
    bernoulli("0.45, 0.55", [0.45, 0.55], 300, 4000),
    bernoulli("0.8, 0.9", [0.8, 0.9], 5000, 2000),
    bernoulli("0.30, 0.32", [0.3, 0.32], 20_000, 1000),
    bernoulli("0.2, 0.7", [0.2, 0.7], 10_000, 2000),
    bernoulli("5 from 0.2 to 0.6", evenly(0.2, 0.6, 5), 1500, 2000),
    bernoulli("6 from 0.1 to 0.85", evenly(0.1, 0.85, 6), 60, 4000),
    bernoulli("0.5, and 7 at 0.4", [0.5] + [0.4] * 7, 6000, 1000),
    bernoulli("0.01, 0.015, 0.02", [0.01, 0.015, 0.02], 15_000, 1000),
    bernoulli("0.1, and 3 each at 0.05, 0.02, 0.01", RARE_TEN, 5000, 1000),
    bernoulli("0.95, 0.97, 0.98, 0.99", [0.95, 0.97, 0.98, 0.99], 4000, 1000),
    bernoulli("60 from 0.05 to 0.65", evenly(0.05, 0.65, 60), 1200, 1000),
    SuiteTask("12 from Beta(2, 5)", "BernoulliPrior", BETA_TWELVE, 800, 2000),
    gaussian("0, 0.3", [0, 0.3], 700, 4000),
    gaussian("0, 1.5", [0, 1.5], 10_000, 2000),
    gaussian("0, 0.08", [0, 0.08], 15_000, 1000),
    gaussian("4 from 0 to 1.5", evenly(0, 1.5, 4), 40, 4000),
    gaussian("6 from 0 to 1", evenly(0, 1, 6), 3000, 2000),
    gaussian("0.6, and 14 at 0", [0.6] + [0] * 14, 4000, 1000),
    gaussian("1, 0.85, and 10 at -1", [1, 0.85] + [-1] * 10, 8000, 1000),
    gaussian("80 from 0 to 2", evenly(0, 2, 80), 2500, 1000),
    gaussian("200, 205, 212; σ = 30", [200, 205, 212], 2500, 2000, sigma=30),
    SuiteTask("25 from N(0, 0.7²)", "GaussianPrior", {"n_arms": 25, "prior_std": 0.7}, 500, 2000),
]


def shown(ratio: Ratio) -> str:
    return ratio_text(ratio.value, ratio.low, ratio.high)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    headings = "rewards", "means", "T", "runs", "regret", "thompson's", "ratio"
    print("|", " | ".join([*headings, "95th", "99th", "worst"]), "|\n" + "|---" * 10 + "|")
    ratios: dict[str, list[Ratio]] = {"Bernoulli": [], "Gaussian": []}
    with local_executor(parser.parse_args().jobs) as executor:
        for seed, task in enumerate(HELD_OUT, FIRST_SEED):
            regrets = play(task, [OURS, "thompson"], seed, executor).regrets
            pair = regrets[OURS], regrets["thompson"]
            family = task.env.removesuffix("Prior")
            ratios[family].append(ratio_of(*pair))
            cells = [family, task.name, f"{task.horizon:,}", f"{task.runs:,}"]
            cells += [with_margin(*interval_of(each)) for each in pair]
            cells.append(shown(ratios[family][-1]))
            for percent in (95, 99, 100):
                cells.append(" / ".join(figure(np.percentile(each, percent)) for each in pair))
            print("|", " | ".join(cells), "|", flush=True)
    ratios["all"] = ratios["Bernoulli"] + ratios["Gaussian"]
    for family, each in ratios.items():
        print(f"\nGeometric mean, {family}: {shown(geometric_mean(each))}")


if __name__ == "__main__":
    main()
