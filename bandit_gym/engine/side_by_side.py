"""Many runs of a `BatchAgent`, a round at a time. Each goes through the loop of any other run."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from bandit_gym.engine.batch_agents import actions_of, as_rows
from bandit_gym.engine.faults import fault
from bandit_gym.engine.loop import Run
from bandit_gym.engine.runner import Report, Runner, RunSpec
from bandit_gym.protocol import Problem, takes_round


class Proxy:
    """Stands for the agent in one run: it plays what it is given, and keeps what it hears."""

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.action: Any = None
        self.heard: list[tuple[Any, ...]] = []

    def act(self, observation: Any) -> Any:
        return self.action

    def update(self, before: Any, action: Any, reward: float, after: Any, round: int) -> None:
        self.heard.append((before, action, reward, after, round))


def play_side_by_side(
    spec: RunSpec, numbers: range, arrays: Iterable[tuple[Any, Any, Any]], report: Report
) -> list[Run]:
    """`arrays` has each run's trace, actions and rewards. The finished runs are returned."""
    agent, runs, rngs = copy.deepcopy(spec.agent), [], []
    for number, own in zip(numbers, arrays, strict=True):
        parts = {"task": copy.copy(spec.task), "goal": copy.deepcopy(spec.goal), "agent": Proxy()}
        run, rng = Runner(replace(spec, **parts)).start(number, *own)  # type: ignore[arg-type]
        runs.append(run)
        rngs.append(rng)
    proxies, has_round = [run.agent for run in runs], takes_round(agent, "update_batch")
    everyone, place = f"runs {numbers[0]} to {numbers[-1]}", "in reset()"
    culprit = None
    try:
        agent.reset(runs[0].task.problem, rngs)
        for round_ in range(1, spec.task.horizon + 1):
            place = f"round {round_}"
            seen = [run.feedback.visible(run.task.observe()) for run in runs]
            for culprit, action in zip(runs, actions_of(agent, seen), strict=True):
                culprit.agent.action = action
                culprit.play(round_)
            culprit = None
            for arrival in zip(*(proxy.heard for proxy in proxies), strict=True):
                *columns, rounds = zip(*arrival, strict=True)
                agent.update_batch(
                    *map(as_rows, columns), **({"round": rounds[0]} if has_round else {})
                )
            for proxy in proxies:
                proxy.heard.clear()
            report(round_ * len(runs))
    except (Exception, SystemExit) as error:
        which = f"run {numbers[runs.index(culprit)]}" if culprit else everyone
        raise fault(spec.label, f"{which}, {place}", error) from None
    return runs
