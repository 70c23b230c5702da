import copy
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from bandit_gym.arguments import one_of
from bandit_gym.errors import CannotPlay, InputError
from bandit_gym.protocol import Agent, Floats, Problem, between_rounds, compiled, theorem_of
from bandit_gym.registry import register

FIRST_EPOCH, LONGEST_EPOCH = 2, 2**62


@register("doubling")
@compiled
class Doubling:
    """Make any agent anytime, by restarting it on longer and longer horizons.

    Epochs last 2, 4, 8, 16, … rounds with "geometric", and 2, 4, 16, 256, … with "squaring".

    The first turns a bound of sqrt(T) into at most 3.42 * sqrt(t), but log(T) into log(t)². The
    second turns log(T) into at most 4 * log(t) (Besson and Kaufmann 2018 survey both). The bound
    reported is the sum of the inner agent's bounds over the epochs begun.
    """

    def __init__(self, agent: Agent, schedule: str = "geometric") -> None:
        if isinstance(agent, type) or not isinstance(agent, Agent):
            raise InputError(f"it needs an agent to restart, as in doubling(moss); got {agent!r}")
        self.agent = agent
        self.schedule = one_of("schedule", schedule, ("geometric", "squaring"))
        self.accepted: Problem | None = None

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng, self.rounds_before = problem, rng, 0
        if problem.horizon and problem != self.accepted:
            self.require_playable(problem, max(self.epochs(problem.horizon)))
            self.accepted = problem
        self.begin(FIRST_EPOCH)

    def require_playable(self, problem: Problem, epoch: int) -> None:
        """Let a copy of the agent refuse the longest epoch now, and not in mid-run."""
        try:
            trial = copy.deepcopy(self.agent)
            trial.reset(replace(problem, horizon=epoch), np.random.default_rng(0))
        except CannotPlay as refusal:
            raise CannotPlay(f"doubling's last epoch has {epoch:,} pulls, and {refusal}") from None

    def act(self, observation: Any) -> int | Floats:
        return self.agent.act(observation)

    def update(self, observation: Any, action: Any, reward: float, next_observation: Any) -> None:
        self.agent.update(observation, action, reward, next_observation)
        self.rounds_left -= 1
        if self.rounds_left == 0:
            self.restart()

    @between_rounds
    def restart(self) -> None:
        self.rounds_before += self.epoch
        is_over = self.rounds_before == self.problem.horizon
        with suppress(CannotPlay) if is_over else nullcontext():
            self.begin(self.epoch_after(self.epoch))

    def begin(self, epoch: int) -> None:
        self.epoch = self.rounds_left = epoch
        self.agent.reset(replace(self.problem, horizon=epoch), self.rng)

    def epoch_after(self, epoch: int) -> int:
        return min(epoch * (2 if self.schedule == "geometric" else epoch), LONGEST_EPOCH)

    def epochs(self, horizon: int) -> Iterator[int]:
        played, epoch = 0, FIRST_EPOCH
        while played < horizon:
            yield epoch
            played, epoch = played + epoch, self.epoch_after(epoch)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        # Against a best arm in hindsight, a part of an epoch can cost more than the whole.
        if problem.horizon is None or len(gaps) == 0 or not (theorem := theorem_of(self.agent)):
            return None
        bounds = [theorem(replace(problem, horizon=n), gaps) for n in self.epochs(problem.horizon)]
        return None if None in bounds else sum(filter(None, bounds), 0.0)
