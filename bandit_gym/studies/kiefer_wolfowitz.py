"""The design that maximises log det A also minimises g, and there g is the dimension."""

from collections.abc import Callable

import numpy as np

from bandit_gym import theory
from bandit_gym.protocol import Floats
from bandit_gym.report.palette import BLUE, GREY, ORANGE, LineStyle
from bandit_gym.studies.chart import EXACT, Chart
from bandit_gym.studies.claims import Claim, at_least, at_most, equals, throughout
from bandit_gym.studies.lab import Findings, Lab

ARMS, D, TOLERANCE, STEP = 60, 5, 1e-6, 1e-6


def moment(arms: Floats, weights: Floats) -> Floats:
    return arms.T @ (weights[:, None] * arms)


def log_det(arms: Floats, weights: Floats) -> float:
    return float(np.linalg.slogdet(moment(arms, weights))[1])


def norms(arms: Floats, weights: Floats) -> Floats:
    """Each arm's xᵀ A(w)⁻¹ x."""
    squared: Floats = (arms * np.linalg.solve(moment(arms, weights), arms.T).T).sum(axis=1)
    return squared


def run(lab: Lab) -> Findings:
    arms = lab.rng.normal(size=(ARMS, D))
    best = theory.g_optimal_design(arms, TOLERANCE).weights
    peak = log_det(arms, best)
    # A climb that shares no code with the solver: scale each weight by its gradient.
    climb = [np.full(ARMS, 1 / ARMS)]
    for _ in range(199):
        climb.append(climb[-1] * norms(arms, climb[-1]) / D)

    chart = Chart("The Kiefer-Wolfowitz theorem", panels=2)
    chart.panel(
        f"climbing log det: {ARMS} arms in {D} dimensions", "step", "distance left", log="xy"
    )
    chart.measured(
        "g - d",
        {step: norms(arms, w).max() - D for step, w in enumerate(climb, 1)},
        LineStyle(BLUE),
    )
    chart.measured(
        "peak - log det A",
        {step: peak - log_det(arms, w) for step, w in enumerate(climb, 1)},
        LineStyle(ORANGE),
    )
    draw_design(lab, chart)

    designs = {f"design {k}": w for k, w in enumerate(lab.rng.dirichlet(np.ones(ARMS), size=50))}
    nudge = STEP * np.eye(ARMS)[0]
    on_each: list[Callable[[Floats], Claim]] = [
        lambda w: equals("Σ w‖x‖² is d for any design", float(w @ norms(arms, w)), D),
        lambda w: equals(
            "the gradient of log det is ‖x‖², to the 1e-5 of a finite difference",
            (log_det(arms, w + nudge) - log_det(arms, w - nudge)) / (2 * STEP),
            norms(arms, w)[0],
            allowance=1e-5,
        ),
        lambda w: at_most(
            "log det is concave: a chord's midpoint is under the curve",
            (log_det(arms, w) + peak) / 2,
            log_det(arms, (w + best) / 2),
        ),
        lambda w: at_least("g is never below d", norms(arms, w).max(), D),
    ]
    return chart.findings(
        *(throughout({name: claim(w) for name, w in designs.items()}) for claim in on_each),
        at_most(
            "the solver's design has g = d, to its tolerance",
            norms(arms, best).max(),
            D * (1 + TOLERANCE),
        ),
        at_most(
            "an independent climb finds no higher log det",
            log_det(arms, climb[-1]),
            peak + D * TOLERANCE,
        ),
        at_most(
            "the design uses at most d(d + 1)/2 arms", int(np.count_nonzero(best)), D * (D + 1) / 2
        ),
    )


def draw_design(lab: Lab, chart: Chart) -> None:
    arms = lab.rng.normal(size=(30, 2)) @ np.array([[1.0, 0.3], [0.0, 0.6]])
    weights = theory.g_optimal_design(arms, TOLERANCE).weights
    angles = np.linspace(0, 2 * np.pi, 200)
    ellipse = np.linalg.cholesky(2 * moment(arms, weights)) @ np.array(
        [np.cos(angles), np.sin(angles)]
    )
    chart.panel("a design in the plane", "first feature", "second feature")
    chart.note("arms", dict(arms))
    chart.note("weight of the arm at x", dict(zip(arms[:, 0], weights, strict=True)))
    chart.axes.scatter(*arms.T, s=12, color=GREY, label="arms")
    chart.axes.scatter(*arms.T, s=500 * weights, color=ORANGE, label="the design: area is weight")
    chart.axes.plot(*ellipse, color=EXACT.color, linewidth=1.2, label="the ellipse ‖x‖² = d")
    chart.axes.set_aspect("equal", adjustable="datalim")
