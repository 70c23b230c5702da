"""`g_optimal_design` beside a general convex solver, and alone on small and large sets of arms.

Needs cvxpy, which the package does not: `pip install cvxpy .` in an environment of its own.
Run as `OPENBLAS_NUM_THREADS=1 python benchmarks/design.py`. Times are processor time.
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import cvxpy as cp
import numpy as np

from bandit_gym.theory.design import g_optimal_design


def draw(kind: str, n: int, d: int) -> np.ndarray:
    arms = np.random.default_rng(0).standard_normal((n, d))
    return arms / np.linalg.norm(arms, axis=1, keepdims=True) if kind == "sphere" else arms


def excess(arms: np.ndarray, weights: np.ndarray) -> float:
    """`g / d - 1`, by the same plain formula for both solvers."""
    inverse = np.linalg.inv(arms.T @ (weights[:, None] * arms))
    return ((arms @ inverse) * arms).sum(axis=1).max() / arms.shape[1] - 1


def timed(solve: Callable[[], np.ndarray], repeats: int = 1) -> tuple[float, np.ndarray]:
    """The least time of a few calls, and the weights."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        weights = solve()
        seconds.append(time.process_time() - start)
    return min(seconds), weights


def ours(arms: np.ndarray, tolerance: float = 0.01) -> np.ndarray:
    return g_optimal_design(arms, tolerance).weights


def convex(arms: np.ndarray, **settings: float) -> np.ndarray:
    """Maximise log det A(w) with cvxpy's default solver, which for this problem is SCS."""
    n, d = arms.shape
    weights = cp.Variable(n, nonneg=True)
    # One linear map from the weights to A, since `cp.diag(weights)` would be n by n.
    products = np.einsum("ni,nj->ijn", arms, arms).reshape(d * d, n)
    information = cp.reshape(products @ weights, (d, d), order="C")
    problem = cp.Problem(cp.Maximize(cp.log_det(information)), [cp.sum(weights) == 1])
    problem.solve(**settings)
    assert problem.solver_stats.solver_name == "SCS"
    found = np.maximum(weights.value, 0)
    return found / found.sum()


def compare(kind: str) -> None:
    """At each of the solver's accuracies, ask `g_optimal_design` for what the solver reached."""
    arms = draw(kind, 1000, 20)
    for eps in (1e-1, 1e-2, 3e-3, 1e-3, 1e-5):  # the last is cvxpy's default
        slow, weights = timed(partial(convex, arms, eps=eps), 2)
        reached = excess(arms, weights)
        fast, sparse = timed(partial(ours, arms, max(reached, 1e-10)), 5)
        print(
            f"{kind:6} eps {eps:.0e}: cvxpy {slow:.2f} s, excess {reached:.1e}, "
            f"{np.count_nonzero(weights)} arms; ours {1000 * fast:.1f} ms, "
            f"excess {excess(arms, sparse):.1e}, {np.count_nonzero(sparse)} arms; "
            f"ratio {slow / fast:.0f}"
        )


def alone(kind: str, n: int, d: int) -> None:
    arms = draw(kind, n, d)
    seconds, weights = timed(partial(ours, arms), 5 if n <= 1000 else 1)
    tracemalloc.start()
    ours(arms)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{kind:6} {n:,} x {d}: {1000 * seconds:,.1f} ms, peak {peak / 1e6:.1f} MB, "
        f"excess {excess(arms, weights):.1e}, {np.count_nonzero(weights)} arms"
    )


if __name__ == "__main__":
    for kind in ("normal", "sphere"):
        compare(kind)
        for n, d in ((100, 10), (1000, 20), (100_000, 50)):
            alone(kind, n, d)
