"""Hedge's average play covers the simplex, with few points and short codes."""

import math
from collections.abc import Callable

import numpy as np

import agents
from bandit_gym import theory
from bandit_gym.report.palette import BLUE, ORANGE, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, at_most, throughout
from bandit_gym.studies.lab import Findings, Lab

ROWS, DIMENSION = 8, 6


def run(lab: Lab) -> Findings:
    epsilons = lab.size([1.5, 1.2, 0.8, 0.4, 0.2, 0.1], [1.5, 0.3])
    rows = lab.rng.choice([-1.0, 1.0], size=(ROWS, DIMENSION))
    targets = lab.rng.dirichlet(np.full(DIMENSION, 0.3), size=lab.size(300, 50))
    errors, drifts, sizes = {}, {}, {}
    for epsilon in epsilons:
        covers = [agents.hedge_cover(rows, target, epsilon) for target in targets]
        rebuilt = np.array([agents.cover_point(rows, cover.code) for cover in covers])
        errors[epsilon] = np.abs((rebuilt - targets) @ rows.T).max(axis=1)
        drifts[epsilon] = np.abs(rebuilt - [cover.point for cover in covers]).max()
        sizes[epsilon] = math.log(len({cover.point.tobytes() for cover in covers}))
    limits = {epsilon: theory.cover_log_size(ROWS, DIMENSION, epsilon) for epsilon in epsilons}

    chart = Chart(
        f"The Hedge cover: {len(targets)} targets, {ROWS} rows, {DIMENSION} dimensions", 2
    )
    chart.panel("points rebuilt from their codes", "ε", "error along the worst row", log="xy")
    chart.measured(
        "worst target", {eps: each.max() for eps, each in errors.items()}, LineStyle(ORANGE)
    )
    chart.measured(
        "median target",
        {eps: float(np.median(each)) for eps, each in errors.items()},
        LineStyle(BLUE),
    )
    chart.predicted("ε", {eps: eps for eps in epsilons})
    chart.panel("the cover's size", "ε", "ln(points)", log="xy")
    chart.measured("points that these targets used", sizes, LineStyle(BLUE))
    chart.predicted("(T - 1) ln(2k)", limits)
    checks: list[Callable[[float], Claim]] = [
        lambda eps: at_most(
            "every rebuilt point is within ε of its target", errors[eps].max(), eps
        ),
        lambda eps: at_most("the code alone gives the very same point", drifts[eps], 0),
        lambda eps: at_most("ln(points used) is at most (T - 1) ln(2k)", sizes[eps], limits[eps]),
    ]
    return chart.findings(
        *(throughout({f"ε = {eps}": check(eps) for eps in epsilons}) for check in checks)
    )
