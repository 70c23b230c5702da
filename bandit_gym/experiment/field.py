"""Who races: the agents, their labels, and whether they can play the task."""

import copy
import importlib.util
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from bandit_gym.engine.player import Player
from bandit_gym.errors import CannotPlay, InputError
from bandit_gym.experiment.agent_text import parse_agent, require_methods
from bandit_gym.protocol import Agent
from bandit_gym.tasks.base import Task

CLASSICS = [
    *("ucb", "ucb1", "anytime-ucb", "moss", "ada-ucb", "kl-ucb", "etc", "ae", "elimination"),
    *("horizon-ucb", "thompson", "exp3", "random", "greedy", "epsilon-greedy"),
    *("linucb", "lin-thompson", "lin-elimination", "hedge", "ftl", "lazy-ftl"),
]
RL_LEARNERS = ["ppo", "a2c", "dqn"]
LONGEST_RL_HORIZON = 10_000


def default_field(task: Task) -> tuple[list[str], list[str]]:
    """The agents that race when none are named, and notes on who is left out."""
    field, notes = fitting(CLASSICS, task), []
    if importlib.util.find_spec("stable_baselines3") is None:
        notes.append('To race ppo, a2c and dqn too, run this in the clone: pip install ".[rl]"')
    elif task.horizon > LONGEST_RL_HORIZON:
        notes.append(
            f"ppo, a2c and dqn are slow, so past {LONGEST_RL_HORIZON:,} pulls they race only"
            " if you name them."
        )
    else:
        field += fitting(RL_LEARNERS, task)
    return field, notes


def fitting(names: Iterable[str], task: Task) -> list[str]:
    """Those of the agents that can play the task."""
    fit = []
    for name in names:
        with suppress(CannotPlay):
            probe(name, parse_agent(name).build(), task)
            fit.append(name)
    return fit


def labelled(agents: Any) -> dict[str, Any]:
    """Each agent, as a text or an object, under its label."""
    if isinstance(agents, Mapping):
        pairs = [(str(label), agent) for label, agent in agents.items()]
    else:
        listed = (
            agents if isinstance(agents, Iterable) and not isinstance(agents, str) else [agents]
        )
        pairs = [(each if isinstance(each, str) else type(each).__name__, each) for each in listed]
    if not pairs:
        raise InputError("there are no agents to race; name at least one. See bandit-gym list")
    field = {}
    for label, agent in pairs:
        if isinstance(agent, type):
            raise InputError(f"pass an object, {agent.__name__}(), not the class {agent.__name__}")
        if not isinstance(agent, str):
            require_methods(label, agent)
        if label in field:
            raise InputError(
                f"two agents have the label {label!r}; drop one, or pass compare a dict of"
                " {label: agent}"
            )
        field[label] = agent
    return field


def probe(label: str, agent: Any, task: Task) -> None:
    """Let a copy of the agent refuse the task, before any run starts."""
    try:
        Player(label, task, copy.deepcopy(agent), seed=0).fresh_run(0)
        if not isinstance(agent, Agent) and hasattr(agent, "check"):
            agent.check(task.problem)
    except CannotPlay as refusal:
        reason = str(refusal)
        raise CannotPlay(reason if reason.startswith(label) else f"{label}: {reason}") from None
