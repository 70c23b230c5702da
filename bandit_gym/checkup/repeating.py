"""Whether a run follows from its seeds alone: no other randomness, and nothing left over."""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from bandit_gym.checkup.easy_tasks import EasyTask
from bandit_gym.checkup.findings import Fault, Finding
from bandit_gym.checkup.loading import copy_of
from bandit_gym.checkup.monitoring import MonitoredRun, where_they_differ
from bandit_gym.engine.isolation import GENERATORS
from bandit_gym.engine.outside_state import GlobalGenerators, OutsideState
from bandit_gym.jit.layout import instance_dict
from bandit_gym.protocol import Agent

# An agent that seeds the global generators itself must not leave them as it found them.
UNLIKELY_SEED = 0x9E3779B97F4A7C15
USE_RNG = (
    "Draw only from the rng that it is given: keep it as self.rng, and call self.rng.random()."
)


def check_randomness(agent: Any, tasks: list[EasyTask]) -> Finding:
    for easy in tasks:
        task, outside = easy.build(best=0), OutsideState(agent)
        GlobalGenerators.seed(UNLIKELY_SEED)
        generators = GlobalGenerators()
        first = MonitoredRun(copy_of(agent), easy, task, seed=0)
        if generators.were_used() and not seeds_them(agent, easy, generators):
            raise Fault(
                "randomness",
                f"On {easy} it uses a global generator, as np.random.rand(), random.random() and"
                f" torch.rand() do, so its runs do not follow from their seeds. {USE_RNG}",
            )
        if own := own_generators(agent, easy):
            raise Fault("randomness", f"The run's seed does not decide {own}. {USE_RNG}")
        if outside.changed():
            MonitoredRun(copy_of(agent), easy, easy.build(best=easy.n_arms - 1), seed=1)
        second, changed = MonitoredRun(copy_of(agent), easy, task, seed=0), outside.changed()
        outside.restore()
        if not (parting := where_they_differ(first.actions, second.actions)):
            continue
        evidence = f"On {easy}, two new copies with the same seeds differ {parting}."
        third = MonitoredRun(copy_of(agent), easy, task, seed=0)
        if changed and not where_they_differ(first.actions, third.actions):
            advice = f"All runs share {', '.join(changed)}. Set that on self in reset."
            raise Fault("state", f"{evidence} {advice}")
        raise Fault(
            "randomness",
            f"{evidence} The usual cause is a generator of its own, such as"
            f" np.random.default_rng(). {USE_RNG}",
        )
    return Finding("randomness", "ok", "The same seeds give the same run.")


def seeds_them(agent: Any, easy: EasyTask, before: GlobalGenerators) -> bool:
    """Whether the run's seed alone decided each global generator that a run has just used."""
    ends = [before.states(), GlobalGenerators().states()]
    for seed in (0, 1):
        GlobalGenerators.seed(UNLIKELY_SEED // 3)
        MonitoredRun(copy_of(agent), easy, easy.build(best=0), seed)
        ends.append(GlobalGenerators().states())
    return all(
        first == start or first == again != other
        for start, first, again, other in zip(*ends, strict=False)
    )


def check_state(agent: Any, tasks: list[EasyTask]) -> Finding:
    """A race hides this fault, by giving each run a new copy. The gym loop does not."""
    for easy in tasks:
        task, used = easy.build(best=0), copy_of(agent)
        fresh = MonitoredRun(copy_of(agent), easy, task, seed=0)
        MonitoredRun(used, easy, easy.build(best=easy.n_arms - 1), seed=1)
        left = differing(*(pickled(after_reset(each, easy, 0)) for each in (agent, used)))
        start = "reset" if isinstance(agent, Agent) else "learn"
        advice = f"Set {left or 'all that a run changes'} in {start}, not in __init__."
        try:
            again = MonitoredRun(used, easy, task, seed=0)
        except Fault as fault:
            evidence = (
                f"On {easy}, an object that has played before fails where a new one does not."
            )
            trace = str(fault).partition("\n")[2]
            raise Fault("state", f"{evidence} {advice}\n{trace}".rstrip()) from None
        if parting := where_they_differ(fresh.actions, again.actions):
            raise Fault(
                "state",
                f"On {easy}, with the same seeds, a new object and one that has played before"
                f" differ {parting}. {advice}",
            )
    return Finding("state", "ok", "One run leaves nothing behind for the next.")


def own_generators(agent: Any, easy: EasyTask) -> str:
    """The fields with a generator that differs under one seed, or is alike under two."""
    if not isinstance(agent, Agent):
        return ""
    first, again, other = (
        pickled(after_reset(agent, easy, seed), GENERATORS) for seed in (0, 0, 1)
    )
    own = (name for name, state in first.items() if not again.get(name) == state != other.get(name))
    return ", ".join(f"the generator self.{name}" for name in own)


def after_reset(agent: Any, easy: EasyTask, seed: int) -> dict[str, Any]:
    """The fields of a copy as its run begins. They only help to name a fault, and may be none."""
    with suppress(Exception):
        agent = copy_of(agent)
        if isinstance(agent, Agent):
            agent.reset(easy.build(best=0).problem, np.random.default_rng(seed))
        return instance_dict(agent)
    return {}


def pickled(fields: Mapping[str, Any], kinds: tuple[type, ...] = (object,)) -> dict[str, bytes]:
    """The fields of these kinds, in a form that can be compared."""
    states = {}
    for name, value in fields.items():
        with suppress(Exception):
            if isinstance(value, kinds):
                states[name] = pickle.dumps(value)
    return states


def differing(before: dict[str, bytes], after: dict[str, bytes]) -> str:
    return ", ".join(f"self.{name}" for name in after if before.get(name) != after[name])
