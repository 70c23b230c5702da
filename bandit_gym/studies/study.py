"""One run of a study: its randomness, its races and its chart."""

import pkgutil
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from bandit_gym.api import Results, run_race
from bandit_gym.errors import InputError
from bandit_gym.inference.estimates import Estimate, mean_of
from bandit_gym.protocol import Floats
from bandit_gym.race.execute.executors import Executor
from bandit_gym.race.plan.race import plan_race
from bandit_gym.settings import RULES
from bandit_gym.studies import STUDIES
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim

Size = TypeVar("Size")


class MissingLibrary(InputError):
    """A study needs an extra that is not installed."""


class Study:
    """What a study's function is given. A `small` one is for tests."""

    def __init__(self, name: str, seed: int, executor: Executor, small: bool = False) -> None:
        self.name, self.executor, self.small = name, executor, small
        self.rng = np.random.default_rng([seed, zlib.crc32(name.encode())])

    def run(self) -> Iterator[Claim]:
        """Yield the claims. After the last, `chart` is complete."""
        yield from pkgutil.resolve_name(f"{__package__}.{STUDIES[self.name]}")(self)
        self.chart.finish()

    def new_chart(self, title: str, panels: int = 2, rows: int = 1) -> Chart:
        self.chart = Chart(title, panels, rows)
        return self.chart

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
        """`compare` on the study's workers. Each race has its own seed, so they are independent."""
        env, seed = f"Bandit-{task}-v0", self.fresh_seed() if seed is None else seed
        settings = {name: env_kwargs.pop(name) for name in RULES if name in env_kwargs}
        settings |= {"runs": runs, "seed": seed, "record": record}
        race = plan_race(env, agents, env_kwargs=env_kwargs, **settings)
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
