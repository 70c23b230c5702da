"""Who races: the agents, their labels, and whether they can play the task."""

import dis
import importlib.util
import math
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import Any

from bandit_gym.arguments import copy_for_a_run
from bandit_gym.catalog import adapted, declarations
from bandit_gym.engine.outside_state import outside_state_kept
from bandit_gym.engine.runner import Runner, RunSpec
from bandit_gym.errors import INSTALL, CannotPlay, InputError, no_exit
from bandit_gym.protocol import Agent, BatchAgent
from bandit_gym.race.plan.agent_text import parse_agent, require_methods
from bandit_gym.race.plan.rules import goal_of
from bandit_gym.registry import ADAPTERS
from bandit_gym.source import is_ours
from bandit_gym.tasks.base import Task

LONGEST_RL_HORIZON = 10_000


def default_names(learners: bool, goal: str = "regret") -> list[str]:
    """The agents, or else the learners, that declare themselves as defaults."""
    places = {
        name: each.default
        for name, each in declarations().items()
        if each.default and each.goal == goal and issubclass(each.cls, Agent) != learners
    }
    return sorted(places, key=places.__getitem__)


def default_agents(task: Task, tasks: Iterable[Task]) -> tuple[list[str], list[str]]:
    """The agents that race when none are named, and notes on who is left out."""
    agents, learners = default_names(False, task.problem.goal), default_names(True)
    agents = [name for name in agents if declarations()[name].default_if(task.problem)]
    has_own_list = bool(task.default_agents) and task.problem.goal == "regret"
    agents = list(task.default_agents) if has_own_list else agents
    # An agent must fit every task of a sweep. One of each size and kind stands for the rest.
    tried = {(t.horizon, t.n_arms, t.problem.lag > 0): t for t in (*tasks, task)}.values()
    agents = reduce(fitting, tried, agents)
    if has_own_list or task.problem.goal != "regret":
        return agents, []
    listed = f"{', '.join(learners[:-1])} and {learners[-1]}"
    if importlib.util.find_spec("stable_baselines3") is None:
        return agents, [f"To race {listed} too, run {INSTALL['rl']}"]
    if task.horizon > LONGEST_RL_HORIZON:
        return agents, [
            f"{listed} are slow, so past {LONGEST_RL_HORIZON:,} pulls they race only if you name"
            " them."
        ]
    return agents + reduce(fitting, tried, learners), []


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
    by_label = {}
    for label, agent in pairs:
        if isinstance(agent, type):
            raise InputError(f"pass an object, {agent.__name__}(), not the class {agent.__name__}")
        if not isinstance(agent, str):
            require_methods(label, agent)
        if label in by_label:
            raise InputError(
                f"two agents have the label {label!r}; drop one, or pass compare a dict of"
                " {label: agent}"
            )
        by_label[label] = agent if isinstance(agent, str | Agent) else adapted(agent)
    return by_label


@no_exit()
def probe(label: str, agent: Any, task: Task) -> None:
    """Let a copy of the agent refuse the task, before any run starts."""
    try:
        spec = RunSpec(label, task, copy_for_a_run(label, agent), goal=goal_of([task]))
        with outside_state_kept(agent, task, caches=False):
            Runner(spec).fresh_run(0)
        if task.problem.sigma == math.inf and reads_sigma(agent):
            warnings.warn(
                f"{label} reads sigma, which is infinite here, as the rewards are not sub-Gaussian."
                " An index or a rate that is built on it means nothing.",
                stacklevel=1,
            )
        if any(isinstance(agent, each) for each in ADAPTERS.values()):
            agent.check(task)
        elif not isinstance(agent, Agent) and hasattr(agent, "check"):
            agent.check(task.problem)
        elif not isinstance(agent, Agent | BatchAgent) and task.problem.lag:
            warnings.warn(
                f"{label} owns its loop, so each step pays it the sum of the rewards that arrive"
                " then. info['arrivals'] has each with its own action. Give it a check(problem)"
                " method to refuse late rewards, or to accept them without this warning.",
                stacklevel=1,
            )
    except CannotPlay as refusal:
        reason = str(refusal)
        raise CannotPlay(reason if reason.startswith(label) else f"{label}: {reason}") from None


def reads_sigma(agent: object) -> bool:
    """Whether a user's `reset` takes `sigma` from its problem, and does not look for infinity."""
    code = getattr(getattr(agent, "reset", None), "__code__", None)
    if code is None or code.co_argcount < 2 or is_ours(agent.reset.__module__):  # type: ignore[attr-defined]
        return False
    words = [str(step.argval) for step in dis.get_instructions(code)]
    is_read = any(code.co_varnames[1] in a and b == "sigma" for a, b in pairwise(words))
    return is_read and not {"inf", "isinf", "isfinite"} & {*words}
