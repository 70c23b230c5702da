"""The design that maximises log det A also minimises g, and there g is the dimension."""

from collections.abc import Iterator

import numpy as np

from bandit_gym import theory
from bandit_gym.protocol import Floats
from bandit_gym.report.palette import BLACK, GREY, ORANGE
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study

ARMS, D, TOLERANCE, STEP = 60, 5, 1e-6, 1e-4


def moment(arms: Floats, weights: Floats) -> Floats:
    return arms.T @ (weights[:, None] * arms)


def log_det(arms: Floats, weights: Floats) -> float:
    return float(np.linalg.slogdet(moment(arms, weights))[1])


def norms(arms: Floats, weights: Floats) -> Floats:
    """Each arm's xᵀ A(w)⁻¹ x. The largest is g."""
    squared: Floats = (arms * np.linalg.solve(moment(arms, weights), arms.T).T).sum(axis=1)
    return squared


def run(study: Study) -> Iterator[Claim]:
    arms = study.rng.normal(size=(ARMS, D))
    design = theory.g_optimal_design(arms, TOLERANCE)
    best, slack = design.weights, D * TOLERANCE
    peak, g = log_det(arms, best), norms(arms, best).max()
    # A climb that shares no code with the solver: scale each weight by its gradient.
    climb = {1: np.full(ARMS, 1 / ARMS)}
    for step in range(1, 200):
        climb[step + 1] = climb[step] * norms(arms, climb[step]) / D
    gs = {step: norms(arms, weights).max() for step, weights in climb.items()}
    heights = {step: log_det(arms, weights) for step, weights in climb.items()}

    chart = study.new_chart("The Kiefer-Wolfowitz theorem")
    chart.panel(f"climbing log det: {ARMS} arms in {D} dimensions", "step", "distance left", "xy")
    chart.measured("g - d", {step: gs[step] - D for step in climb}, "blue")
    chart.measured("peak - log det A", {step: peak - heights[step] for step in climb}, "orange")
    draw_design(study, chart)

    text = "the solver's design has g = d, to its tolerance"
    yield check_each(text, {"recomputed": g, "as reported": design.g}, "=", D, "{}", slack)
    text = "all its weight is on arms with ‖x‖² = d, to that tolerance"
    yield check(text, float(best @ np.abs(norms(arms, best) - D)), "≤", 2 * slack)
    moved = [(1 - STEP) * best + STEP * corner for corner in np.eye(ARMS)]
    slopes = {arm: (log_det(arms, weights) - peak) / STEP for arm, weights in enumerate(moved)}
    yield check_each("from there, log det rises towards no arm", slopes, "≤", slack, "arm {}")
    yield check("an independent climb finds no higher log det", heights[200], "≤", peak + slack)
    yield check_each("nor a lower g", gs, "≥", g - slack, "step {}")
    text = "the design uses at most d(d + 1)/2 arms"
    yield check(text, int(np.count_nonzero(best)), "≤", D * (D + 1) / 2)


def draw_design(study: Study, chart: Chart) -> None:
    arms = study.rng.normal(size=(30, 2)) @ np.array([[1.0, 0.3], [0.0, 0.6]])
    weights = theory.g_optimal_design(arms, TOLERANCE).weights
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = np.array([np.cos(angles), np.sin(angles)])
    ellipse = np.linalg.cholesky(2 * moment(arms, weights)) @ circle
    chart.panel("a design in the plane", "first feature", "second feature")
    chart.tabulate("arms", dict(arms))
    chart.tabulate("weight of the arm at x", dict(zip(arms[:, 0], weights, strict=True)))
    chart.axes.scatter(*arms.T, s=12, color=GREY, label="arms")
    chart.axes.scatter(*arms.T, s=500 * weights, color=ORANGE, label="the design: area is weight")
    chart.axes.plot(*ellipse, color=BLACK, linewidth=1.2, label="the ellipse ‖x‖² = d")
    chart.axes.set_aspect("equal", adjustable="datalim")
