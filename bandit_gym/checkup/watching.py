"""One run in the gym loop, with an eye on all that passes between the agent and the env."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bandit_gym.checkup.findings import Fault
from bandit_gym.checkup.grounds import Ground
from bandit_gym.engine.learning import let_learn
from bandit_gym.engine.loop import BEST_PULLS, Run
from bandit_gym.engine.player import empty_record, fault
from bandit_gym.engine.seeds import seeds_of
from bandit_gym.envs.env import BanditEnv
from bandit_gym.errors import InputError
from bandit_gym.protocol import Agent


class Watched:
    """A run, played as the object is made. It keeps the `actions`, and which of them `was_best`."""

    def __init__(
        self, agent: Any, ground: Ground, env: BanditEnv, seed: int, rounds: int | None = None
    ) -> None:
        self.agent, self.ground, self.env = agent, ground, env
        rounds = rounds or ground.horizon
        self.actions, self.rewards = empty_record(env.problem, rounds)
        self.was_best = np.zeros(rounds)
        self.round = 0
        self.shown: list[tuple[Any, bytes]] = []
        env_seed, agent_seed = seeds_of(seed, 0)
        observation, _ = env.reset(seed=env_seed)
        rng = np.random.default_rng(agent_seed)
        with self.crashes_reported():
            if isinstance(agent, Agent):
                self.call_agent(observation, rng)
            else:
                self.hand_over(rng)

    def call_agent(self, observation: Any, rng: np.random.Generator) -> None:
        self.agent.reset(self.env.problem, rng)
        self.show(observation)
        for number in range(len(self.actions)):
            self.round = number
            action = self.agent.act(observation)
            self.require_unchanged("act", self.shown[-1:])
            try:
                self.actions[self.round] = self.env.task.accept(action)
            except InputError as error:
                raise self.bad_action(error) from None
            next_observation, reward, _, _, info = self.env.step(action)
            self.was_best[self.round] = info["is_best"]
            self.show(next_observation)
            self.agent.update(observation, action, reward, next_observation)
            self.require_unchanged("update", self.shown[-2:])
            observation = next_observation
        self.require_unchanged("it kept an earlier observation, and", self.shown)

    def hand_over(self, rng: np.random.Generator) -> None:
        marks = np.arange(1, len(self.actions) + 1)
        trace = np.zeros((len(marks), 3))
        run = Run(self.env.task, self.agent, marks, trace, self.actions, self.rewards)
        try:
            let_learn(run, rng, lambda: setattr(self, "round", min(run.round, len(marks) - 1)))
        except InputError as error:
            if str(error).startswith("the action must"):
                raise self.bad_action(error) from None
            raise
        self.was_best = np.diff(trace[:, BEST_PULLS], prepend=0)

    def show(self, observation: Any) -> None:
        if isinstance(observation, np.ndarray):
            self.shown.append((observation, observation.tobytes()))

    def require_unchanged(self, culprit: str, shown: list[tuple[Any, bytes]]) -> None:
        for observation, original in shown:
            if observation.tobytes() != original:
                raise Fault(
                    "observations",
                    f"On {self.place()}, {culprit} wrote to an observation. In a race that array is"
                    " the task's own. Work on observation.copy(), or write x = x / 2 for x /= 2.",
                )

    def bad_action(self, error: InputError) -> Fault:
        return Fault(
            "actions",
            f"On {self.place()}, {error}. Arms count from 0 to problem.n_arms - 1, and weights are"
            f' for problem.action == "mixture" only; here it is {self.env.problem.action!r}.',
        )

    def place(self) -> str:
        return f"{self.ground}, in round {self.round + 1:,}"

    @contextmanager
    def crashes_reported(self) -> Iterator[None]:
        try:
            yield
        except Fault:
            raise
        except (Exception, SystemExit) as error:
            raise crash(self.ground, f"round {self.round + 1:,}", error) from None


def crash(ground: Ground, where: str, error: BaseException) -> Fault:
    return Fault(
        "play",
        f"It crashes on {ground}. Mend the line below or, if it is not meant for such a task,"
        f" raise bandit_gym.CannotPlay in reset.\n{fault('It', where, error)}",
    )


def first_difference(ours: Any, theirs: Any) -> str | None:
    """Where two runs' actions part, in words."""
    same = np.isclose(ours, theirs, rtol=0, atol=1e-9).reshape(len(ours), -1).all(axis=1)
    if same.all():
        return None
    first = int(same.argmin())
    plays = (reprlib.repr(each[first].tolist()) for each in (ours, theirs))
    return f"in round {first + 1:,} ({' against '.join(plays)})"
