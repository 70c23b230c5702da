"""Constructs whose compiled results could differ from Python's are right, or are refused."""

import copy
from collections import deque

import numpy as np
import pytest
from engine.agent_files import agent_file, pulls

from bandit_gym import CompileWarning, between_rounds, compiled
from bandit_gym.jit import compiler
from bandit_gym.jit.binding import CompiledPlay


def both_ways(root, stops):
    """The object after compiled play and after Python's. Any class with `play` is a root."""
    fast, plain, spare, play = *(copy.deepcopy(root) for _ in range(3)), CompiledPlay()
    play.survey(spare, spare.play)
    for stop in stops:
        while fast.t < stop:
            play(fast, stop)
        while plain.t < stop:
            plain.play(stop)
    return fast, plain


@compiled
class Arithmetic:
    def __init__(self):
        self.t, self.rng, self.results = 0, np.random.default_rng(0), np.zeros((300, 10))
        self.scale = np.ones(1)

    def play(self, stop):
        while self.t < min(stop, 300):
            row, draws = self.results[self.t], self.rng.random(self.t + 1) * self.scale[0]
            row[0], row[1] = draws.sum(), np.std(draws)
            row[2] = 1.1**self.t + 2 ** (self.t % 60)
            row[3] = 3 ** -(self.t % 7)
            row[4] = np.argsort(np.floor(2 * draws) if self.t % 2 else draws)[self.t // 2]
            row[5] = self.rng.dirichlet(draws[:3] / 7)[0]
            row[6] = self.rng.choice(10, size=3, replace=False)[1]
            row[7] = min(range(9), key=lambda each: each * self.t % 3 - each // 4)
            row[8], row[9] = np.exp(draws[0]), (np.tanh(draws) ** draws)[-1]
            self.t += 1
        self.t = stop


def test_sums_powers_ties_and_draws_are_pythons_to_the_last_bit_also_from_the_disk():
    for _ in range(2):
        fast, plain = both_ways(Arithmetic(), [300])
        np.testing.assert_array_equal(fast.results, plain.results)
        compiler.loops.clear()


class Counting:
    def step(self):
        self.log.append(1)


class Left(Counting):
    def step(self):
        self.log.append(2)
        super().step()


class Right(Counting):
    def step(self):
        super().step()
        self.log.append(3)


@compiled
class Keeping(Left, Right):
    def __init__(self):
        self.t, self.total, self.last, self.changes = 0, 0, None, 0
        self.log, self.late, self.windows = [], [], [deque(maxlen=3), deque(maxlen=3)]
        self.same_log, self.lengths = self.log, []
        self.first, self.second = np.zeros(1), np.zeros(1)

    def play(self, stop):
        if self.t < stop:
            self.step()
            self.total += self.log[-1 - self.t % 3] / 4
            self.windows[self.t % 2].append((self.t, self.total))
            self.changes += self.last != self.t // 2
            self.last = None if self.t % 5 == 0 else self.t // 2
            if stop > 5000:
                self.late.append(self.t)
            self.first[0], self.second[0] = self.total, self.changes
            self.t += 1
            self.note()

    @between_rounds
    def note(self):
        self.lengths.append(len(self.same_log))
        self.log.append(4)


def test_lists_and_late_types_are_written_back_for_python_to_use():
    fast, plain = both_ways(Keeping(), [5, 12, 5001])
    assert vars(fast) == vars(plain)
    assert fast.log[:4] == [2, 1, 3, 4]
    assert fast.same_log is fast.log
    assert [window.maxlen for window in fast.windows] == [3, 3]


LATE = "if self.t == 650: "


@pytest.mark.parametrize(
    ("reset", "update", "act", "message"),
    [
        ("self.a = [[]] * 2", "self.a[0].append(1)", "len(self.a[1]) % 9", "13: 'a' .* elsewhere"),
        ("self.a, self.b = [1], [2]", "self.a = self.b", "self.a[0]", "1.: .* elsewhere"),
        ("self.a = [1]", LATE + "self.a[0] = 2.5", "int(2 * self.a[0])", r"17: .* \[0.0\] \* n"),
        ("self.a = [1]", LATE + "self.a.append(2.5)", "int(self.a[-1])", r"17: .* \[0.0\] \* n"),
        ("self.a = 0", LATE + "self.a = 2.5", "int(2 * self.a)", "17: 'a' starts as int64"),
        ("", "self.totals = self.totals > 0", "0", "17: 'totals' starts as array.float64"),
        ("self.a = None", "old = self.a; self.a = 1", "0", "17: 'a' is None here"),
        ("", "", "2**self.t % 7", "13: a power of an integer .* 2.0"),
        ("", "", "self.t**6 * self.t % 7", "13: an integer does not fit in 64 bits"),
        ("self.a = np.ones(2, 'f4')", "self.a[0] *= 1.1", "int(self.a[0]) % 7", "17: .* float32"),
        ("self.a = np.ones(2, 'u1')", "self.a += 1", "int(self.a[0] > 99)", "13: .* uint8"),
        ("", "", "list({9, 1, self.t % 9})[0]", "13: a compiled set .* use a list"),
        ("", "", "int(any(self.rng.random() < 0.5 for _ in range(3)))", "13: this generator"),
        ("", "", "len(f'{self.t:2}')", "13: a format in an f-string"),
    ],
)  # fmt: skip
def test_what_would_differ_runs_as_python_and_says_where(tmp_path, reset, update, act, message):
    agent = agent_file(tmp_path, reset=reset, update=update, act=act)
    with pytest.warns(CompileWarning, match=f"mine.py, line {message}"):
        assert pulls(agent, horizon=700) == pulls(agent, horizon=700, compile=False)


@compiled
class Shapes:
    """Numba writes the same helper into the code of each of these assignments, for its error."""

    def __init__(self):
        self.t, self.vectors, self.matrices = 0, np.zeros((2, 3)), np.zeros((2, 3, 3))

    def play(self, stop):
        while self.t < stop:
            self.vectors[self.t % 2] += np.arange(3.0)
            self.matrices[self.t % 2] -= np.outer(self.vectors[0], self.vectors[1])
            self.t += 1


def test_slices_of_two_shapes_are_assigned_in_one_loop():
    fast, plain = both_ways(Shapes(), [5])
    np.testing.assert_equal(vars(fast), vars(plain))
