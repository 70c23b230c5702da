"""Getting every batch of a race played, or read back from the folder."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from typing import Any, TypeAlias

from bandit_gym.engine.player import warn_of_python
from bandit_gym.errors import AgentError, InputError
from bandit_gym.experiment.batch import Match, play_batch, rehearse
from bandit_gym.experiment.crews import Crew
from bandit_gym.experiment.folder import Folder
from bandit_gym.experiment.packing import pack
from bandit_gym.experiment.race import Entry, Race
from bandit_gym.experiment.tally import Tally
from bandit_gym.protocol import is_compiled

Progress: TypeAlias = Callable[[Entry, int], None]
"""Takes an entry and the number of its rounds that are done."""

POLL_SECONDS = 0.1


class Lane:
    """One entry's way through the race: a rehearsal if it is compiled, then its batches."""

    def __init__(self, race: Race, entry: Entry, folder: Folder | None) -> None:
        self.entry, self.tally = entry, Tally(entry)
        self.match = Match(entry.name, entry.task, entry.agent, race.seed, race.record)
        self.compiled = (
            race.compile
            and not entry.is_learner
            and is_compiled(entry.agent)
            and entry.task.compiles
        )
        self.rehearsed = not self.compiled
        self.failure: str | None = None
        self.rounds_under_way: dict[range, int] = {}
        self.waiting: deque[range] = deque()
        for runs in entry.batches():
            if folder and (stored := folder.read_batch(entry.name, runs)):
                self.tally.add(runs, stored)
            else:
                self.waiting.append(runs)

    def rounds_done(self) -> int:
        return self.tally.runs_in * self.entry.task.horizon + sum(self.rounds_under_way.values())


class Schedule:
    """Plays a race. An agent that fails stops, and the others go on."""

    def __init__(self, race: Race, crew: Crew, folder: Folder | None, progress: Progress) -> None:
        self.crew, self.folder, self.progress = crew, folder, progress
        self.lanes = [Lane(race, entry, folder) for entry in race.entries]
        self.running: dict[Future[Any], tuple[Lane, range | None]] = {}

    def play(self) -> list[Lane]:
        for lane in self.lanes:
            self.progress(lane.entry, lane.rounds_done())
        jobs = self.jobs()
        self.fill(jobs)
        while self.running:
            done, _ = wait(self.running, POLL_SECONDS, FIRST_COMPLETED)
            self.crew.relay_reports()
            for future in done:
                self.collect(future, *self.running.pop(future))
            self.fill(jobs)
        return self.lanes

    def jobs(self) -> Iterator[tuple[Lane, range | None] | None]:
        """The next job each time, or None while there is nothing to start.

        Rehearsals come first, so that faults show early. Learners come next, being the slowest.
        """
        yield from ((lane, None) for lane in self.lanes if lane.waiting and not lane.rehearsed)
        lanes = sorted(self.lanes, key=lambda lane: not lane.entry.is_learner)
        while True:
            lane = next((lane for lane in lanes if lane.waiting and lane.rehearsed), None)
            yield (lane, lane.waiting.popleft()) if lane else None

    def fill(self, jobs: Iterator[tuple[Lane, range | None] | None]) -> None:
        while len(self.running) < self.crew.size and (next_job := next(jobs)):
            lane, runs = next_job
            job = (
                partial(rehearse, lane.match)
                if runs is None
                else partial(play_batch, lane.match, runs=runs, compiled=lane.compiled)
            )
            self.running[self.crew.submit(job, partial(self.note_rounds, lane, runs))] = next_job

    def note_rounds(self, lane: Lane, runs: range | None, rounds: int) -> None:
        if runs is not None:
            lane.rounds_under_way[runs] = rounds
            self.progress(lane.entry, lane.rounds_done())

    def collect(self, future: Future[Any], lane: Lane, runs: range | None) -> None:
        label = lane.entry.name
        try:
            result = future.result()
        except (AgentError, InputError, BrokenExecutor) as error:
            where = f"runs {runs[0]} to {runs[-1]}" if runs else "the start of run 0"
            died = f"{label} ended its worker process in {where}: a crash, an exit, or no memory"
            lane.failure = lane.failure or (
                died if isinstance(error, BrokenExecutor) else str(error)
            )
            lane.waiting.clear()
            return
        if runs is None:
            lane.rehearsed, lane.compiled = True, result is None
            if result:
                warn_of_python(label, result)
            return
        if self.folder:
            self.folder.write_batch(label, runs, result)
        lane.tally.add(runs, result)
        lane.rounds_under_way.pop(runs, None)
        self.progress(lane.entry, lane.rounds_done())


def require_portable(race: Race) -> None:
    """Refuse an agent or task that cannot be sent to another process."""
    tasks = {entry.task: "the env" for entry in race.entries}
    for part, name in [*((entry.agent, entry.name) for entry in race.entries), *tasks.items()]:
        try:
            pack(part)
        except Exception as error:
            raise InputError(
                f"{name} cannot be sent to a worker ({error}). Make such things in"
                " reset(), or use one job"
            ) from None
