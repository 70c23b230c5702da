"""A user's small compiled agent, written to a file from its parts."""

import textwrap

from support import race

TEMPLATE = """\
import numpy as np
from bandit_gym import compiled
{prelude}

@compiled
class Mine({base}):
    def reset(self, problem, rng):
        self.problem, self.rng, self.t = problem, rng, 0
        self.totals = np.zeros(problem.n_arms)
        {reset}

    def act(self, observation):
        return {act}

    def update(self, observation, action, reward, next_observation):
        self.t += 1
        {update}
"""


def agent_file(folder, prelude="", base="", reset="", act="0", update=""):
    parts = {"base": base, "reset": reset, "act": act, "update": update}
    (folder / "mine.py").write_text(TEMPLATE.format(prelude=textwrap.dedent(prelude), **parts))
    return f"{folder / 'mine.py'}:Mine"


def pulls(agent, horizon=6, runs=2, **settings):
    results = race(
        "Bandit-Gaussian-v0", {"x": agent}, horizon=horizon, runs=runs, record=True, **settings
    )
    return results.actions["x"].tolist()
