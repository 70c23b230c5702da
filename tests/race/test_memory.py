"""A race holds its curves, and not its runs."""

import tracemalloc

import numpy as np
from support import race

from bandit_gym.race.execute.agent_runs import AgentRuns
from bandit_gym.race.execute.playing import Player
from bandit_gym.race.plan.race import plan_race

# So large that each run is a batch of its own.
LARGE = {"env_kwargs": {"means": np.linspace(0, 1, 20_000)}, "horizon": 500, "compile": False}


def test_more_runs_of_a_large_task_take_no_more_memory():
    def peak(runs):
        tracemalloc.start()
        race("Bandit-Bernoulli-v0", ["random"], runs=runs, **LARGE)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(22) - peak(2) < 20 * 5000


def test_only_so_many_batches_pass_a_slow_one(monkeypatch):
    monkeypatch.setattr("bandit_gym.race.execute.agent_runs.LARGEST_BUNDLE", 2)
    planned = plan_race("Bandit-Bernoulli-v0", ["random"], runs=20, **LARGE)
    owner = AgentRuns(planned, planned.entries[0], None)
    (batch,) = Player(owner.work, [slow := owner.waiting.popleft()], {}, False)(id).batches
    while owner.is_ready(workers=2):
        owner.merged.add(owner.waiting.popleft(), batch)
    assert len(owner.merged.early) == 4
    owner.waiting.appendleft(slow)  # as when a folder lacks its first batch
    assert owner.is_ready(workers=2)
