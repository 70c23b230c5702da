"""What the engine costs beyond the work itself: in a round, in a run, and across workers."""

import subprocess
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import bandit_gym
from bandit_gym.engine.runner import Runner, RunSpec
from bandit_gym.jit.binding import CompiledPlay
from bandit_gym.race.plan.agent_text import parse_agent
from bandit_gym.race.plan.environment import make_task
from harness.builds import c_loop
from harness.rates import BERNOULLI, HORIZON, RUNS, Speed, fastest, ours, theirs
from harness.table import Row, Target, figure
from harness.timing import in_turns, wall_seconds

PLAIN_RUNS = 100
SHORT_RUNS, SHORT_HORIZON = 50_000, 100
LONG_RACE_SECONDS, C_SECONDS = 30, 2


class Plain:
    """An optimist that is not compiled. A round costs it the same whatever the rewards are."""

    def reset(self, problem: bandit_gym.Problem, rng: np.random.Generator) -> None:
        self.pulls, self.means = np.ones(problem.n_arms), np.ones(problem.n_arms)

    def act(self, observation: object) -> np.intp:
        return self.means.argmax()

    def update(self, observation: object, action: int, reward: float, after: object) -> None:
        self.pulls[action] += 1
        self.means[action] += (reward - self.means[action]) / self.pulls[action]


def plain_alone() -> Speed:
    agent, rng = Plain(), np.random.default_rng(0)
    agent.reset(bandit_gym.Problem(n_arms=10, horizon=None), rng)
    pulls = [(arm % 10, float(arm % 2)) for arm in range(PLAIN_RUNS * HORIZON)]
    began = time.process_time()
    for arm, reward in pulls:
        agent.act(None)
        agent.update(None, arm, reward, None)
    return Speed(len(pulls) / (time.process_time() - began), [])


def plain_agent() -> Iterator[Row]:
    raced, alone = (
        1e6 / each.rate for each in fastest(ours(Plain(), runs=PLAIN_RUNS), plain_alone)
    )
    cells = f"{figure(raced)} µs", f"{figure(alone)} µs the agent alone"
    yield Row("plain Python agent", *cells, raced - alone, Target("<", 3, "µs"), "for each round")


def rounds_alone(agent: str) -> Speed:
    """The same short runs, with the clock on their machine code only."""
    task, compiled = make_task(BERNOULLI, {"horizon": SHORT_HORIZON}, None), CompiledPlay()
    runner, seconds = Runner(RunSpec(agent, task, parse_agent(agent).build())), 0.0
    for number in range(SHORT_RUNS):
        program, values = compiled.prepare(runner.fresh_run(number))
        began = time.perf_counter()
        program.loop(values, SHORT_HORIZON)
        seconds += time.perf_counter() - began
    return Speed(SHORT_RUNS * SHORT_HORIZON / seconds, [])


def set_up() -> Iterator[Row]:
    """A short run, less its rounds."""
    for agent in ("ucb", "thompson"):
        *sides, single = fastest(
            ours(agent, runs=SHORT_RUNS, horizon=SHORT_HORIZON),
            partial(rounds_alone, agent),
            ours(agent, runs=SHORT_RUNS, horizon=1),
        )
        whole, rounds = (1e6 * SHORT_HORIZON / each.rate for each in sides)
        cells = f"{figure(whole)} µs", f"{figure(rounds)} µs its rounds alone"
        note = f"a run of {SHORT_HORIZON} rounds; one of 1 round takes {1e6 / single.rate:.0f} µs"
        yield Row(f"set-up, {agent}", *cells, whole - rounds, Target("<", 50, "µs"), note)


def c_loops(copies: int, runs: int) -> None:
    words = [c_loop(), "ucb1", str(runs), str(HORIZON)]
    for copy in [subprocess.Popen(words, stdout=subprocess.DEVNULL) for _ in range(copies)]:
        copy.wait()


def two_jobs() -> Iterator[Row]:
    """Two copies of the C loop share nothing, so they show the most that the machine allows."""
    us, c = fastest(ours("thompson"), theirs(c_loop(), "ucb1", RUNS, HORIZON), passes=2)
    runs, c_runs = int(LONG_RACE_SECONDS * us.rate / HORIZON), int(C_SECONDS * c.rate / HORIZON)
    race = partial(bandit_gym.compare, BERNOULLI, ["thompson"], runs=runs, progress=False)
    passes = in_turns(
        partial(wall_seconds, race, jobs=1),
        partial(wall_seconds, race, jobs=2),
        partial(wall_seconds, c_loops, 1, c_runs),
        partial(wall_seconds, c_loops, 2, c_runs),
        passes=2,
    )
    one, two, one_c, two_c = map(min, passes)
    note = f"two C loops reach {2 * one_c / two_c:.2f} ×; {runs:,} runs of thompson"
    cells = f"{figure(two)} s", f"{figure(one)} s one job"
    yield Row("--jobs 2", *cells, one / two, Target(">=", 1.8), note)
