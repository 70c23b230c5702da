"""The goals of naming the best arm: at a fixed confidence, and on a fixed budget."""

from typing import Any, NoReturn

import numpy as np

from bandit_gym.engine.measures import Measure
from bandit_gym.errors import CannotPlay, InputError
from bandit_gym.inference.glr import GLRTest
from bandit_gym.marks import compiled_as
from bandit_gym.protocol import compiled
from bandit_gym.tasks.actions.arm import as_arm, as_arm_typed
from bandit_gym.tasks.base import Outcome, Task
from bandit_gym.tasks.streams import TIES, uniforms, world_of
from bandit_gym.tasks.ties import tolerance_of


@compiled
class OwnStop:
    def should_stop(self, agent: Any, test: GLRTest) -> bool:
        return bool(agent.should_stop())


@compiled
class SharedStop:
    def should_stop(self, agent: Any, test: GLRTest) -> bool:
        return test.is_sure()


@compiled
class OwnAnswer:
    def recommend(self, agent: Any, test: GLRTest) -> Any:
        return agent.recommend()


@compiled
class BestAverage:
    def recommend(self, agent: Any, test: GLRTest) -> int:
        return test.leader


class BestArm:
    """What both share. An agent without its own methods gets the GLR test's stop and leader."""

    def reset(self, task: Task, agent: Any, seed: int) -> None:
        self.gaps, self.horizon = task.fixed_gaps(), task.horizon
        self.tolerance = tolerance_of(task.problem.epsilon)
        stops, answers = has_method(agent, "should_stop"), has_method(agent, "recommend")
        if task.problem.delta and not stops and task.problem.sigma == np.inf:
            raise CannotPlay(
                "the shared stopping rule needs sub-Gaussian rewards; use a horizon and no delta,"
                " or give the agent its own should_stop()"
            )
        self.stop = OwnStop() if stops else SharedStop()
        self.answer = OwnAnswer() if answers else BestAverage()
        self.needs_test = not (answers and (stops or task.problem.delta is None))
        order = np.argsort(uniforms(world_of(seed), TIES, np.arange(task.n_arms)))
        self.test = GLRTest(task.problem, order)
        self.pulls = 0
        self.wrong = self.simple_regret = self.capped = 0.0

    def count_pull(self, action: int, outcome: Outcome) -> None:
        self.pulls += 1
        gap = self.gaps[action]
        if abs(outcome[1] - gap) > 1e-6 * gap or self.gaps[outcome[2]] > 0:
            refuse_moving_means(self.pulls)

    def hear(self, action: int, reward: float) -> None:
        if self.needs_test:
            self.test.record(action, reward)

    def judge(self, agent: Any) -> None:
        self.simple_regret = float(
            self.gaps[as_answer(self.answer.recommend(agent, self.test), len(self.gaps))]
        )
        self.wrong = 1.0 if self.simple_regret > self.tolerance else 0.0


@compiled
class FixedConfidence(BestArm):
    """Stop when sure. A run that reaches the horizon first is capped, and so is not wrong."""

    measures = (
        Measure("pulls", "pulls", "lower"),
        Measure("wrong", "wrong", "lower", is_flag=True),
        Measure("simple_regret", "simple regret", "lower"),
        Measure(
            "capped", "capped", "lower", "curves", is_flag=True, curve="share of runs still going"
        ),
    )

    def is_reached(self, agent: Any) -> bool:
        stops = self.stop.should_stop(agent, self.test)
        self.capped = 0.0 if stops else 1.0
        if stops or self.pulls == self.horizon:
            self.judge(agent)
            self.wrong *= 1 - self.capped
        return stops

    def running_totals(self, agent: Any) -> tuple[float, ...]:
        return (self.capped,)

    def bound(self, task: Task, agent: Any) -> float | None:
        delta = task.problem.delta
        return task.least_pulls(delta) if delta and not task.problem.epsilon else None


@compiled
class FixedBudget(BestArm):
    """Use the whole horizon, and then name an arm."""

    measures = (
        Measure(
            "wrong", "wrong", "lower", "curves", is_flag=True, curve="share wrong if asked then"
        ),
        Measure("simple_regret", "simple regret", "lower", "curves"),
        Measure("pulls", "pulls", "lower"),
        Measure("capped", "capped", "lower", is_flag=True),
    )

    def is_reached(self, agent: Any) -> bool:
        return False

    def running_totals(self, agent: Any) -> tuple[float, ...]:
        self.judge(agent)
        return self.wrong, self.simple_regret

    def bound(self, task: Task, agent: Any) -> float | None:
        return None


def has_method(agent: object, name: str) -> bool:
    if isinstance(getattr(type(agent), name, None), property):
        raise CannotPlay(f"{name} must be a method, and is a property")
    return callable(getattr(agent, name, None))


@compiled_as(as_arm_typed)
def as_answer(arm: Any, n_arms: int) -> Any:
    try:
        return as_arm(arm, n_arms)
    except InputError:
        wanted = f"an integer from 0 to {n_arms - 1}"
        raise InputError(f"recommend() must return {wanted}; got {arm!r}") from None


def refuse_moving_means(round: int) -> NoReturn:
    raise InputError(f"the task's means moved by round {round:,}, so it has no single best arm")
