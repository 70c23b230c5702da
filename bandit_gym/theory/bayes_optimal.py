"""The best possible play of Bernoulli arms with a Beta prior, by backward induction.

An arm's counts are one number, its code. A state is the arms' codes from the largest down, which
merges the states that differ only in the arms' names. Its key is those codes read as digits.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from bandit_gym.arguments import number, whole
from bandit_gym.errors import InputError
from bandit_gym.protocol import BetaPrior, Ints

Counts = TypeVar("Counts", int, Ints)

# By the number of arms, the most pulls that stay within 2.5 million states.
LONGEST_HORIZONS = {1: 2235, 2: 103, 3: 44, 4: 31, 5: 26, 6: 24, 7: 23}
LONGEST_FOR_MORE_ARMS = 22
TIE = 1e-12


class Plan(NamedTuple):
    value: float
    """The expected total reward."""
    place_values: Ints
    """What each of a state's codes is multiplied by in its key."""
    keys: Ints
    """Every state's key, in rising order."""
    choices: Ints
    """For each key, bit k is set if an arm with the state's k-th code is a best pull."""


def bayes_optimal_value(n_arms: int, horizon: int, alpha: float = 1.0, beta: float = 1.0) -> float:
    """The most total reward that any agent can expect of Bernoulli arms with Beta means."""
    n_arms, horizon = whole("n_arms", n_arms), whole("horizon", horizon)
    prior = BetaPrior(number("alpha", alpha, above=0), number("beta", beta, above=0))
    if horizon > longest_horizon(n_arms):
        raise InputError(
            f"with {n_arms:,} arms the horizon can be at most {longest_horizon(n_arms):,}; got"
            f" {horizon:,}. For a value just under the optimum, race gittins"
        )
    return optimal_plan(n_arms, horizon, prior).value


def longest_horizon(n_arms: int) -> int:
    return LONGEST_HORIZONS.get(n_arms, LONGEST_FOR_MORE_ARMS)


def code_of(pulls: Counts, wins: Counts) -> Counts:
    """Numbers the counts (0, 0), (1, 0), (1, 1), (2, 0), … from 0."""
    return pulls * (pulls + 1) // 2 + wins


class States:
    """The states of one size of task, as arrays of keys."""

    def __init__(self, n_arms: int, horizon: int) -> None:
        # The k-th most pulled arm has at most 1/k of the pulls. Arms past the horizon have none.
        most_pulls = (horizon - 1) // np.arange(1, min(n_arms, horizon) + 1)
        self.horizon, self.bases = horizon, code_of(most_pulls, most_pulls) + 1
        self.place_values = np.append(1, np.cumprod(self.bases[:-1]))
        self.pulls_of, self.wins_of = np.tril_indices(horizon)

    def codes_at(self, place: int, keys: Ints) -> Ints:
        codes: Ints = keys // self.place_values[place] % self.bases[place]
        return codes

    def moves(self, keys: Ints) -> Iterator[tuple[int, Ints, Ints]]:
        """Each place, the rows of `keys` in which it is the first with its code, and the codes."""
        before = np.full(len(keys), -1)
        for place in range(len(self.bases)):
            codes = self.codes_at(place, keys)
            rows, before = np.flatnonzero(codes != before), codes
            yield place, rows, codes[rows]

    def after_pull(self, place: int, keys: Ints) -> Ints:
        """The keys after a loss, and after a win, of the arm in this place."""
        codes = self.codes_at(place, keys)
        in_hand = codes + self.pulls_of[codes] + np.array([[1], [2]])
        after: Ints = np.tile(keys, (2, 1))
        # Insertion from the top: each place keeps the larger code, and hands the other down.
        for above in range(place + 1):
            held = self.codes_at(above, keys)
            after += np.maximum(in_hand - held, 0) * self.place_values[above]
            in_hand = np.minimum(in_hand, held)
        return after

    def by_round(self) -> list[Ints]:
        """The keys that each round can begin with, in rising order."""
        layers = [np.zeros(1, np.int64)]
        for _ in range(self.horizon - 1):
            keys = layers[-1]
            reached = [self.after_pull(place, keys[rows]) for place, rows, _ in self.moves(keys)]
            keys = np.sort(np.concatenate(reached, axis=None))
            layers.append(keys[np.diff(keys, prepend=-1) > 0])
        return layers


@lru_cache(maxsize=8)
def optimal_plan(n_arms: int, horizon: int, prior: BetaPrior) -> Plan:
    """The best pulls in every state. It is shared, and so read-only."""
    states = States(n_arms, horizon)
    means = (prior.alpha + states.wins_of) / (prior.alpha + prior.beta + states.pulls_of)
    layers = states.by_round()
    bits = 1 << np.arange(len(states.bases))
    values, later, choices = np.zeros(0), None, []
    for keys in reversed(layers):
        worths = np.zeros((len(states.bases), len(keys)))
        for place, rows, codes in states.moves(keys):
            lost = won = 0.0
            if later is not None:
                lost, won = values[np.searchsorted(later, states.after_pull(place, keys[rows]))]
            worths[place, rows] = means[codes] * (1 + won) + (1 - means[codes]) * lost
        values, later = worths.max(axis=0), keys
        choices.append(bits @ (worths >= values * (1 - TIE)))

    keys = np.concatenate(layers[::-1])
    order = np.argsort(keys)
    tables = states.place_values, keys[order], np.concatenate(choices)[order]
    for table in tables:
        table.flags.writeable = False
    return Plan(float(values[0]), *tables)
