"""Generates small methods from the constructs that compile, and plays each both ways.

    python tests/engine/differential.py SECONDS FIRST_SEED

prints each difference with its seed, and goes on. With 0 seconds it plays that one seed.
Compiled code may raise where Python does not, since a race then plays the run in Python.
"""

import copy
import faulthandler
import math
import random
import re
import signal
import subprocess
import sys
import time
import warnings
from collections import Counter

import numpy as np

from bandit_gym.jit.binding import CompiledPlay
from bandit_gym.jit.layout import Uncompilable

# I is an int, F a float, B a bool, V an array of floats, N one of ints, and L a list of floats.
LEAVES = {
    "I": "i; j; i; j; 3; -7; self.n[1]; self.counts[0]",
    "F": "x; y; x; y; 0.1; 2.5; self.v[0]; self.items[1]",
    "B": "(i < j); (x > y); (self.v[0] > 0)",
    "V": "self.v; self.w",
    "N": "self.n",
    "L": "self.items",
}
MATH = "sqrt log log2 log10 log1p exp expm1 sin cos tan tanh sinh cosh asin acos atan atanh asinh"
MATH += " acosh erf erfc gamma lgamma fabs degrees radians"
UFUNCS = "sqrt log log2 log10 log1p exp expm1 sin cos tan tanh arctan arcsin arccos arcsinh abs"
UFUNCS += " sign floor ceil rint square reciprocal"
PAIRS = "maximum minimum power logaddexp hypot arctan2 fmod mod fmax floor_divide"
DRAWS = "chisquare exponential gamma pareto power rayleigh standard_t weibull standard_gamma"
DRAWS_OF_TWO = "beta f gamma laplace logistic lognormal normal uniform wald gumbel"
REDUCTIONS = "sum mean std var max min prod median ptp nanmax"


def each(form, names):
    return "; ".join(form.replace("@", name) for name in names.split())


FORMS = {
    "I": [
        each("(I @ I)", "+ - * // % & | ^") + "; (-I); (~I); abs(I); (B + B); (I * B)",
        "(I << I % 70); (I >> I % 70); (I ** (I % 8)); (I ** 2); pow(I, 3); divmod(I, I)[1]",
        "int(F); round(F); math.floor(F); math.ceil(F); math.trunc(F); int(B); math.gcd(I, I)",
        "min(I, I); max(I, I, I); (I if B else I); sum(self.counts); sum([I, I, I]); len(L)",
        "sum(k * I for k in range(4)); N.sum(); N.max(); N[I % 9]; np.count_nonzero(V); (I or I)",
        "np.argmax(V); V.argmin(); np.argsort(V)[1]; np.searchsorted(np.sort(V), F); np.argmax(L)",
        "max(range(3), key=lambda k: self.v[k] * F); (V > F).sum(); self.items.index(max(L))",
        "rng.poisson(F); rng.poisson(10 + abs(F) % 9, 400).sum(); rng.negative_binomial(F, P)",
        "rng.binomial(I % 999, P); rng.geometric(P); rng.integers(I); rng.integers(I, I)",
        "rng.zipf(1.1 + abs(F)); rng.logseries(P); rng.choice(N); rng.permutation(5)[1]",
    ],
    "F": [
        each("(F @ F)", "+ - * / // % **") + "; (I / I); (I * F); (F // I); (-F); abs(F)",
        "(F ** 2); (F ** 0.5); (F ** -1); (2 ** F); (F ** (I % 9)); math.pow(F, F); (F ** 3)",
        "round(F, 2); round(F, I % 5 - 1); round(I / 40, 2); np.round(F, 2); float(I); (F * B)",
        "min(F, F); max(F, F); max(L); min(L); sum(V); (F if B else F); sorted(L)[1]; L[I]",
        each("math.@(F)", MATH),
        each("math.@(F, F)", "atan2 hypot copysign"),
        each("np.@(F)", UFUNCS),
        each("np.@(F, F)", PAIRS),
        each("np.@(V)", REDUCTIONS) + "; V[I % 12 - 6]; (V @ V); np.dot(V, V); N.mean(); max(V)",
        each("rng.@(F)", DRAWS) + "; rng.random(); rng.standard_normal(); rng.standard_cauchy()",
        each("rng.@(F, F)", DRAWS_OF_TWO) + "; rng.triangular(-1.0, P, 2.0)",
    ],
    "B": [
        each("(F @ F)", "< <= == !=") + "; (I < F); (I == F); (I >= I); (I < I <= I)",
        "(not B); (B and B); (B or B); (B ^ B); bool(F); math.isnan(F); np.isfinite(F); (F in L)",
        "(V > F).any(); np.all(V); any([B, B]); np.isclose(F, F); np.allclose(V, V)",
    ],
    "V": [
        each("(V @ V)", "+ - * / // % **") + "; (V * F); (F / V); (N / I); (N * F); (V + I)",
        "(V ** 2); (V ** 0.5); (V ** -1); (V ** F); (F ** V); (V ** 3); V[::-1]; (V * (V > F))",
        each("np.@(V)", UFUNCS),
        each("np.@(V, F)", PAIRS),
        "np.sort(V); np.cumsum(V); np.where(V > F, V, F); np.clip(V, F, F); np.round(V, 2)",
        "rng.normal(V, P); rng.beta(V, V); rng.dirichlet(np.abs(V)); rng.random(9); np.full(9, F)",
    ],
    "N": [
        each("(N @ I)", "+ - * // % &") + "; (N * N); (N ** 2); np.abs(N); np.cumsum(N)",
        "(N ** (I % 5 - 1)); (N << I % 70); np.argsort(V); rng.poisson(np.abs(V)); np.sort(N)",
    ],
    "L": ["[F, F, F]; [k * F for k in L]; sorted(L); L[::-1]; (L + L); list(V); L[I % 4 :]"],
    "P": ["(abs(F) % 1); 0.3; rng.random()"],
}
LEAVES["P"] = "0.3; 0.9; (abs(x) % 1)"
BODIES = [
    *["return F"] * 5,
    *["return I % 1000003"] * 4,
    "return B",
    "self.w[:] = V; return 0",
    "self.n[:] = N; return 0",
    "self.n[I % 9] = F; return 0",
    "self.counts[I % 3] *= I; self.items.append(F); return 0",
    "z = F; z **= F; z /= F; return z",
    "z = I; z += I; z <<= I % 9; z -= I; return z % 1000003",
    "self.w **= F; self.w -= V; return 0",
    "if B:\n            z = F\n        return z",
    "for k in range(I % 3):\n            z = k + I\n        return z % 1000003",
]
CLASS = """\
import math
import numpy as np
from bandit_gym import compiled

@compiled
class Generated:
    def play(self, case):
{calls}
{methods}
"""
INTS = [0, 1, -1, 2, 5, 40, 63, 64, 1000, 2**31, 2**53 + 1, 2**62, -(2**62), 3 * 10**9]
FLOATS = [0.0, 1.0, -1.0, 0.5, 0.025, 2.675, 1e-300, 1e300, 2.0**53, math.inf, -math.inf, math.nan]


def expanded(form, depth, chance):
    """The form, with a random expression in the place of each capital letter."""

    def expression(match):
        is_leaf = depth == 0 or chance.random() < 0.25
        forms = LEAVES[match[0]] if is_leaf else chance.choice(FORMS[match[0]])
        return expanded(chance.choice(forms.split("; ")), depth - 1, chance)

    return re.sub(r"\b[IFBVNLP]\b", expression, form)


def fields(chance):
    """Mostly ordinary numbers, and in some calls many that are at an edge."""
    edges = chance.choice([0, 0, 0.1, 0.5])

    def whole():
        return chance.choice(INTS) if chance.random() < edges else chance.randint(-3, 60)

    def real():
        usual = chance.choice([chance.random(), chance.uniform(-3, 30), chance.randint(0, 80) / 40])
        return chance.choice(FLOATS) if chance.random() < edges else usual

    arrays = {name: np.array([real() for _ in range(9)]) for name in "vw"}
    arrays |= {"n": np.array([whole() for _ in range(9)]), "result": np.zeros(1)}
    lists = {"items": [real() for _ in range(4)], "counts": [whole() for _ in range(3)]}
    numbers = {"i": whole(), "j": whole(), "x": real(), "y": real()}
    return arrays | lists | numbers | {"rng": np.random.default_rng(chance.getrandbits(32))}


def class_of(bodies):
    """A class with a method for each body, and the body to which each line belongs."""
    call = "        if case == {0}: self.result[0] = self.case_{0}({1})"
    given = "self.i, self.j, self.x, self.y, self.rng"
    calls = "\n".join(call.format(case, given) for case in range(len(bodies)))
    method = "    def case_{}(self, i, j, x, y, rng):\n        {}"
    methods = "\n".join(method.format(*pair) for pair in enumerate(bodies))
    source, scope, owners = CLASS.format(calls=calls, methods=methods), {"__name__": "mine"}, [None]
    for line in source.splitlines():
        owners.append(int(found[1]) if (found := re.search(r"case_(\d+)", line)) else owners[-1])
    exec(compile(source, "generated.py", "exec"), scope)
    return scope["Generated"], owners


def outcome(play, cls, values, case):
    """All that one call leaves behind, or its error."""
    vars(root := cls()).update(copy.deepcopy(values))
    try:
        play(root, case)
    except Exception as error:
        return error
    state = vars(root) | {"rng": [root.rng.bit_generator.state["state"]["state"]]}
    # Adding 0 makes -0.0 equal to 0.0, and text makes NaN equal to itself.
    return {name: str((np.array(value) + 0).tolist()) for name, value in state.items()}


def differences(bodies, chance, counts, calls=200):
    """Yield a line for each body that differs. `counts` is told how each call ended."""
    bodies, play = list(bodies), CompiledPlay()
    while bodies:
        cls, owners = class_of(bodies)
        vars(root := cls()).update(fields(chance))
        try:
            play.prepare(root)
            break
        except Uncompilable as error:
            line = re.search(r"generated.py, line (\d+)", str(error))
            print(f"refused: {bodies.pop(owners[int(line[1])])!r}: {error}"[:400])
            counts["refused"] += 1
    inputs = [fields(chance) for _ in range(calls)]
    for case, body in enumerate(bodies):
        for values in inputs:
            with warnings.catch_warnings(action="ignore"):
                fast = outcome(play, cls, values, case)
                if isinstance(fast, Exception):
                    counts["left to Python"] += 1
                    continue
                plain = outcome(cls.play, cls, values, case)
            counts["compared"] += 1
            if fast != plain:
                if isinstance(plain, dict):
                    name = next(name for name in plain if plain[name] != fast[name])
                    plain, fast = f"{name} = {plain[name]}", fast[name]
                else:
                    fast = fast["result"]
                read = {name: values[name] for name in values if re.search(rf"\b{name}\b", body)}
                read = {name: np.array(each).tolist() for name, each in read.items()}
                yield f"{body!r} gives {plain!r} in Python and {fast} compiled, for {read}"
                break


def differences_for(seed, counts, methods=40):
    chance = random.Random(seed)
    depths = [chance.choice([1, 1, 2, 2, 3]) for _ in range(methods)]
    bodies = [expanded(chance.choice(BODIES), depth, chance) for depth in depths]
    return differences(bodies, chance, counts)


def main(seconds, seed):
    if not seconds:
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (100, 101))
        faulthandler.register(signal.SIGXCPU)
        for line in differences_for(seed, counts := Counter()):
            print(f"DIFFERENT, seed {seed}: {line}", flush=True)
        print(f"seed {seed}: {dict(counts)}")
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # Each seed has a process of its own, so that a crash or an endless loop ends only that.
        try:
            subprocess.run([sys.executable, __file__, "0", str(seed)], check=True)
        except subprocess.SubprocessError as error:
            print(f"FAILED, seed {seed}: {error}", flush=True)
        seed += 1


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
