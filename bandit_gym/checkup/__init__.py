"""`check`: finds the usual faults of a new agent, and says how to mend each."""

import sys

from bandit_gym.checkup.examination import examine
from bandit_gym.checkup.findings import Checkup, Finding

__all__ = ["Checkup", "Finding", "check"]


def check(agent: object, *, compile: bool = True) -> Checkup:
    """Look for faults in an agent. In a test, write `assert bandit_gym.check(Mine())`.

    The result is false if there is a fault. The faults then go to standard error too, because
    test runners cut a long `repr` short.

    Args:
        agent: A text such as "mine.py:Mine(c=2)", or an object, which is copied and not changed.
        compile: If false, leave out the trial of `@compiled`, which takes most of the time.

    Raises:
        InputError: The text names no class, or the class refuses its arguments.
    """
    checkup = examine(agent, compile)
    if not checkup:
        print(repr(checkup), file=sys.stderr)
    return checkup
