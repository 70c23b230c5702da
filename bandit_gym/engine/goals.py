"""Goals: when a run ends, and what is measured."""

from typing import Any, Protocol

from bandit_gym.engine.measures import Measure
from bandit_gym.protocol import compiled
from bandit_gym.tasks.base import Difference, Outcome, Task


class Goal(Protocol):
    @property
    def measures(self) -> tuple[Measure, ...]:
        """Agents rank by the first that has a value."""

    def reset(self) -> None:
        """Begin a run."""

    def count_pull(self, outcome: Outcome) -> None: ...

    def running_totals(self) -> tuple[float, ...]:
        """The values so far of the measures that have curves, in their order."""

    def is_reached(self, agent: Any) -> bool:
        """Whether the run ends now, before its horizon."""


@compiled
class Regret:
    """Earn the most over the whole horizon."""

    measures = (
        Measure("cumulative_regret", "regret", "lower", "curves"),
        Measure("total_reward", "reward", "higher", "progress", per_round="mean_reward"),
        Measure("best_arm_share", "best arm", "higher", "progress", is_share=True),
    )

    def reset(self) -> None:
        self.cumulative_regret = self.total_reward = self.best_pulls = 0.0

    def count_pull(self, outcome: Outcome) -> None:
        reward, regret, _, is_best = outcome
        self.cumulative_regret += regret
        self.total_reward += reward
        self.best_pulls += is_best

    def running_totals(self) -> tuple[float, ...]:
        return self.cumulative_regret, self.total_reward, self.best_pulls

    def is_reached(self, agent: Any) -> bool:
        return False


def measures_of(goal: Goal, task: Task) -> tuple[Measure, ...]:
    def own(name: str) -> Measure:
        label, kind = name.replace("_", " "), task.measures[name]
        if not isinstance(kind, Difference):
            return Measure(name, label, kind)
        runs, baseline = kind.least_runs, kind.baseline
        return Measure(name, label, "higher", interval="runs", least_runs=runs, baseline=baseline)

    return *goal.measures, *map(own, task.measures)
