"""What a study is given, and what it gives back."""

import pkgutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bandit_gym.api import Results, run_race
from bandit_gym.protocol import Floats
from bandit_gym.race.execute.executors import Executor
from bandit_gym.race.plan.race import plan_race
from bandit_gym.studies import STUDIES
from bandit_gym.studies.claims import Claim, Estimate, mean_of

Size = TypeVar("Size")


@dataclass(frozen=True)
class Findings:
    claims: list[Claim]
    numbers: pd.DataFrame
    figure: Figure


class Lab:
    """Gives a study its randomness and its races. A `small` lab is for tests."""

    def __init__(self, study: str, seed: int, executor: Executor, small: bool = False) -> None:
        self.study, self.executor, self.small = study, executor, small
        self.rng = np.random.default_rng([seed, zlib.crc32(study.encode())])

    def conduct(self) -> Findings:
        findings: Findings = pkgutil.resolve_name(f"{__package__}.{STUDIES[self.study]}")(self)
        return findings

    def size(self, full: Size, small: Size) -> Size:
        return small if self.small else full

    def fresh_seed(self) -> int:
        return int(self.rng.integers(2**32))

    def race(
        self,
        task: str,
        agents: Sequence[str],
        runs: int,
        seed: int | None = None,
        record: bool = False,
        **env_kwargs: Any,
    ) -> Results:
        """`compare` on the lab's workers. Each race has its own seed, so races are independent."""
        race = plan_race(
            f"Bandit-{task}-v0",
            agents,
            env_kwargs=env_kwargs,
            runs=runs,
            seed=self.fresh_seed() if seed is None else seed,
            record=record,
        )
        return run_race(race, self.executor, out=None, progress=False)


def finals(results: Results, agent: str, column: str = "cumulative_regret") -> Floats:
    """A value for each run."""
    return results.runs.loc[results.runs["agent"] == agent, column].to_numpy()


def regret(results: Results, agent: str) -> Estimate:
    return mean_of(finals(results, agent))


def excess(results: Results, agent: str, over: str) -> Estimate:
    """How much more regret one agent has than another, paired run by run."""
    return mean_of(finals(results, agent) - finals(results, over))


def curve(results: Results, agent: str) -> dict[int, Estimate]:
    """The regret by round."""
    rows = results.curves[results.curves["agent"] == agent]
    columns = rows["round"], rows["cumulative_regret"], rows["cumulative_regret_se"]
    return {round_: Estimate(mean, error) for round_, mean, error in zip(*columns, strict=True)}
