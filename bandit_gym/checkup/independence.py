"""Whether the runs that a `BatchAgent` plays side by side leave each other alone."""

from typing import Any

import numpy as np

from bandit_gym.checkup.easy_tasks import EasyTask
from bandit_gym.checkup.findings import Fault, Finding
from bandit_gym.checkup.monitoring import where_they_differ
from bandit_gym.engine.batch_agents import plays_together
from bandit_gym.engine.runner import RunSpec, checkpoints_for, empty_record
from bandit_gym.engine.side_by_side import SideBySide
from bandit_gym.errors import AgentError

RUNS = 3


def check_independence(agent: Any, tasks: list[EasyTask]) -> Finding:
    """Run 2 is played last of three and then first of three, beside other runs."""
    for easy in (each for each in tasks if plays_together(agent, each.build(best=0))):
        spec = RunSpec("It", easy.build(best=0), agent)
        last, first = (actions_in(spec, start, easy)[RUNS - 1 - start] for start in (0, RUNS - 1))
        if parting := where_they_differ(last, first):
            raise Fault(
                "state",
                f"On {easy}, a run depends on the runs beside it: among others, its pulls differ"
                f" {parting}. Keep each run's state in its own row, and draw for run k from"
                " rngs[k].",
            )
    return Finding("state", "ok", "No run depends on those before it, or on those beside it.")


def actions_in(spec: RunSpec, start: int, easy: EasyTask) -> list[Any]:
    problem = spec.task.problem
    traces = np.zeros((RUNS, len(checkpoints_for(problem)), len(spec.goal.measures)))
    actions, rewards = (
        np.stack([each] * RUNS) for each in empty_record(problem, spec.task.horizon)
    )
    try:
        SideBySide(spec, range(start, start + RUNS), traces, actions, rewards).play(lambda _: None)
    except AgentError as error:
        raise Fault("play", f"On {easy}, it plays one run but not several.\n{error}") from None
    return list(actions)
