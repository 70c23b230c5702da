from dataclasses import replace
from typing import Any

import numpy as np

from bandit_gym.arguments import one_of
from bandit_gym.errors import InputError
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

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.begin(FIRST_EPOCH)

    def act(self, observation: Any) -> int | Floats:
        return self.agent.act(observation)

    def update(self, observation: Any, action: Any, reward: float, next_observation: Any) -> None:
        self.agent.update(observation, action, reward, next_observation)
        self.rounds_left -= 1
        if self.rounds_left == 0:
            self.restart()

    @between_rounds
    def restart(self) -> None:
        self.begin(self.epoch_after(self.epoch))

    def begin(self, epoch: int) -> None:
        self.epoch = self.rounds_left = epoch
        self.agent.reset(replace(self.problem, horizon=epoch), self.rng)

    def epoch_after(self, epoch: int) -> int:
        return min(epoch * (2 if self.schedule == "geometric" else epoch), LONGEST_EPOCH)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        # Against a best arm in hindsight, a part of an epoch can cost more than the whole.
        if problem.horizon is None or len(gaps) == 0 or not (theorem := theorem_of(self.agent)):
            return None
        total, played, epoch = 0.0, 0, FIRST_EPOCH
        while played < problem.horizon:
            bound = theorem(replace(problem, horizon=epoch), gaps)
            if bound is None:
                return None
            total, played, epoch = total + bound, played + epoch, self.epoch_after(epoch)
        return total
