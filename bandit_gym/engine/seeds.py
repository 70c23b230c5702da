"""The seeds of each run."""

from bandit_gym.arguments import whole
from bandit_gym.tasks.streams import scramble

MAX_SEED = 2**32 - 1


def run_seeds(seed: int, run: int) -> tuple[int, int]:
    """The `(env_seed, agent_seed)` of a run, to replay it with `gym.make`.

    No two are equal, within a run or across runs and seeds.
    """
    run = whole("run", run, least=0, most=2**30 - 1)
    return seeds_of(whole("seed", seed, least=0, most=MAX_SEED), run)


def seeds_of(seed: int, run: int) -> tuple[int, int]:
    """`run_seeds` for values that are known to be in range."""
    word = 1 << 63 | seed << 31 | run << 1
    return scramble(word), scramble(word | 1)
