"""The settings of meta-training, checked before torch is loaded or anything is written."""

import importlib.util
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bandit_gym.arguments import one_of, whole
from bandit_gym.engine.seeds import MAX_SEED
from bandit_gym.errors import INSTALL, InputError
from bandit_gym.protocol import BetaPrior, NormalPrior
from bandit_gym.race.plan.environment import make_task
from bandit_gym.tasks.streams import scramble

ENVS = ("Bandit-BernoulliPrior-v0", "Bandit-GaussianPrior-v0")
# An update learns from one whole episode of each env: about this many pulls, in equal batches.
ROLLOUT_PULLS, BATCHES, MOST_ENVS = 25_600, 16, 256
# Those episodes are held in memory, with three numbers for each arm in each round.
MOST_ARM_ROUNDS, LONGEST_HORIZON = 10**6, 10**4
DEFAULT_TASKS, MOST_DEFAULT_STEPS = 50_000, 5_000_000


@dataclass(frozen=True)
class MetaPlan:
    env: str
    env_kwargs: dict[str, Any]
    n_arms: int
    horizon: int
    sigma: float
    prior: BetaPrior | NormalPrior
    seed: int
    n_envs: int
    updates: int
    learn_from: str

    @property
    def steps(self) -> int:
        return self.updates * self.n_envs * self.horizon

    def env_seeds(self) -> list[int]:
        """Seeds that no race has: `scramble` is one-to-one, and races set the word's top bit."""
        return [scramble(self.seed << 31 | env) for env in range(self.n_envs)]


def plan_training(
    env: str,
    env_kwargs: Mapping[str, Any],
    horizon: int | None,
    steps: int | None,
    seed: int,
    learn_from: str = "posteriors",
) -> MetaPlan:
    """Check every setting. `steps` is rounded up to a whole number of updates."""
    if (env := env.removeprefix("bandit_gym:")) not in ENVS:
        raise InputError(
            f"meta-training needs a prior to draw tasks from, so it cannot serve {env!r};"
            f" use {' or '.join(ENVS)}"
        )
    arguments = dict(env_kwargs)
    if horizon is not None and arguments.setdefault("horizon", horizon) != horizon:
        raise InputError(f"the horizon is given twice, as {horizon} and {arguments['horizon']}")
    task = make_task(env, arguments, None)
    problem, horizon = task.problem, task.horizon
    assert isinstance(problem.prior, BetaPrior | NormalPrior)
    if horizon > LONGEST_HORIZON or problem.n_arms * horizon > MOST_ARM_ROUNDS:
        raise InputError(
            f"meta-training serves up to {LONGEST_HORIZON:,} pulls and {MOST_ARM_ROUNDS:,}"
            f" arms × pulls; got {problem.n_arms:,} × {horizon:,}. Train on a smaller task,"
            " or use thompson"
        )
    n_envs = min(max(ROLLOUT_PULLS // horizon // BATCHES, 1) * BATCHES, MOST_ENVS)
    if steps is None:
        steps = min(DEFAULT_TASKS * horizon, MOST_DEFAULT_STEPS)
    updates = math.ceil(whole("steps", steps) / (n_envs * horizon))
    seed = whole("seed", seed, least=0, most=MAX_SEED)
    one_of("--learn-from", learn_from, ("posteriors", "counts"))
    if importlib.util.find_spec("stable_baselines3") is None:
        raise InputError(f"meta-training needs stable-baselines3: run {INSTALL['rl']}")
    tasks = env, arguments, problem.n_arms, horizon, problem.sigma, problem.prior
    return MetaPlan(*tasks, seed, n_envs, updates, learn_from)
