"""The RL presets' regret across reward scales, arm counts and horizons, as a Markdown table.

python benchmarks/rl_presets.py [--runs 500] [--jobs 1] [CASE ...]
"""

import argparse
from typing import Any, NamedTuple

import bandit_gym

LEARNERS = ["ppo", "a2c", "dqn"]
AGENTS = ["random", *LEARNERS]


class Case(NamedTuple):
    env: str
    horizon: int
    env_kwargs: dict[str, Any]


def evenly(n_arms: int, best: float) -> list[float]:
    """Means in even steps up to `best`."""
    return [best * (arm + 1) / n_arms for arm in range(n_arms)]


CASES = {
    "two-arm": Case("TwoArm", 2000, {}),
    "means-near-1000": Case("Gaussian", 2000, {"means": [1000.0, 1000.5]}),
    "sigma-0.01": Case("TwoArm", 2000, {"gap": 0.005, "sigma": 0.01}),
    "sigma-100": Case("TwoArm", 2000, {"gap": 50, "sigma": 100}),
    "ten-arms": Case("Bernoulli", 2000, {}),
    "138-arms": Case("Bernoulli", 10_000, {"means": evenly(138, 0.5)}),
    "rare-clicks": Case("Bernoulli", 15_000, {"means": evenly(3, 0.015)}),
    "short-run": Case("BernoulliPrior", 100, {}),
    "long-run": Case("TwoArm", 100_000, {}),
    "contexts": Case("LinearContextual", 10_000, {}),
    "expert-mixtures": Case("Experts", 2000, {"mixture": True}),
}


def rounded(value: Any, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def row(name: str, runs: int, seed: int, jobs: int) -> list[str]:
    """A case's mean regret ± standard error for each agent, then the learners' mean cost."""
    case = CASES[name]
    summary = bandit_gym.compare(
        f"Bandit-{case.env}-v0",
        AGENTS,
        env_kwargs=case.env_kwargs,
        horizon=case.horizon,
        runs=runs,
        rl_runs=runs,
        seed=seed,
        jobs=jobs,
    ).summary.set_index("agent")
    regrets = [
        f"{rounded(each.cumulative_regret, 3)} ± {rounded(each.cumulative_regret_se, 2)}"
        for each in summary.loc[AGENTS].itertuples()
    ]
    seconds = summary.loc[LEARNERS, "seconds"].mean() / runs * 2000 / case.horizon
    return [name, f"{case.horizon:,}", str(runs), *regrets, f"{1000 * seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--runs", type=int, default=500, help="of each agent")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {min(unknown)!r}; choose from {', '.join(CASES)}")
    header = ["case", "pulls", "runs", *AGENTS, "ms per 2,000 pulls"]
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for name in arguments.cases or CASES:
        cells = row(name, arguments.runs, arguments.seed, arguments.jobs)
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
