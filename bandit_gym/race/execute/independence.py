"""Whether a run depends on those that its process played before, and so on the number of jobs."""

import warnings

import numpy as np

from bandit_gym.engine.outside_state import outside_state
from bandit_gym.engine.runner import Runner, empty_record
from bandit_gym.errors import AgentError
from bandit_gym.jit.snapshot import Snapshot
from bandit_gym.protocol import Floats


def require_independent_runs(
    runner: Runner, before: Snapshot, finals: list[list[float]], traces: Floats
) -> None:
    """The first batch changed outside state. A log or a cache is harmless, and learning is not.

    So its first run is played as if it came last, and its last as if it came first.
    """
    spec, changed = runner.spec, ", ".join(before.changed())
    after = outside_state(spec.agent, spec.task)

    def repeats(number: int, state: Snapshot) -> bool:
        state.restore()
        trace, record = np.zeros_like(traces[0]), empty_record(spec.task.problem, 0)
        again = np.r_[runner.play(number, trace, *record, lambda rounds: None), trace.ravel()]
        first = np.r_[finals[number], traces[number].ravel()]
        return np.allclose(first, again, rtol=1e-9, atol=0, equal_nan=True)

    if not (repeats(0, after) and (len(finals) == 1 or repeats(len(finals) - 1, before))):
        if repeats(0, before):
            before.restore()
            raise AgentError(
                f"{spec.label}: each run changes {changed}, and the next plays differently for it,"
                " so the results would depend on the number of jobs. Set that on self in reset()"
            )
        warn_of_luck(spec.label, f"randomness that no seed decides, perhaps in {changed}")
    after.restore()


def warn_of_luck(label: str, source: str) -> None:
    advice = "Its results will not repeat; draw from the rng that it is given"
    warnings.warn(f"{label} uses {source}. {advice}.", stacklevel=1)
