"""Phased elimination: its two per-phase bounds, its guarantees, and when it overtakes ETC."""

import math
from typing import NamedTuple

import numpy as np

from bandit_gym import theory
from bandit_gym.report.palette import BLUE, RED, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, Estimate, at_most, equals, share_of, throughout
from bandit_gym.studies.lab import Findings, Lab, finals, regret
from bandit_gym.theory.bounds import phase_length

GAP, SHORT, PHASES = 0.5, 2000, range(1, 5)
# The first phase whose tolerance is at most half the gap.
DECISIVE = 3


class Phase(NamedTuple):
    """Exact chances, given that both arms enter it. Losing the best is too rare to sample."""

    pulls: int
    tolerance: float
    best_dropped: float
    bad_kept: float


def phase(j: int, horizon: int) -> Phase:
    pulls, tolerance = phase_length(j, 2, horizon), 2 * 2.0**-j
    best_dropped = theory.phase_drop_chance(-GAP, pulls, tolerance, 1.0)
    # Staying within the tolerance is the mirror image of leading by it; this keeps tiny chances.
    return Phase(
        pulls, tolerance, best_dropped, theory.phase_drop_chance(-GAP, pulls, -tolerance, 1.0)
    )


def run(lab: Lab) -> Findings:
    chart = Chart(f"Phased elimination on two Gaussian arms, gap {GAP}", panels=2)
    return chart.findings(*within_phases(lab, chart), *across_horizons(lab, chart))


def within_phases(lab: Lab, chart: Chart) -> list[Claim]:
    phases = {j: phase(j, SHORT) for j in PHASES}
    drops = {j: theory.best_dropped_bound(2, p.pulls, p.tolerance, 1.0) for j, p in phases.items()}
    keeps = {j: theory.bad_kept_bound(GAP, p.pulls, p.tolerance, 1.0) for j, p in phases.items()}
    chart.panel(f"exact chances in each phase, at T = {SHORT:,}", "phase", "chance", log="y")
    chart.measured(
        "best arm dropped", {j: p.best_dropped for j, p in phases.items()}, LineStyle(BLUE)
    )
    chart.predicted("its bound", drops, LineStyle(BLUE, "dashed"))
    chart.measured("bad arm kept", {j: p.bad_kept for j, p in phases.items()}, LineStyle(RED))
    chart.predicted("its bound ", keeps, LineStyle(RED, "dashed"))
    chart.axes.set(xticks=PHASES, ylim=(1e-45, 30))

    race = lab.race("TwoArm", ["elimination"], lab.size(10_000, 1000), horizon=SHORT)
    outlived = finals(race, "elimination") / GAP > phases[1].pulls + phases[2].pulls + 0.5
    return [
        throughout(
            {
                f"phase {j}": at_most(
                    "the best arm is dropped within its bound", p.best_dropped, drops[j]
                )
                for j, p in phases.items()
            }
        ),
        throughout(
            {
                f"phase {j}": at_most("the bad arm is kept within its bound", p.bad_kept, keeps[j])
                for j, p in phases.items()
                if j > 1
            }
        ),
        equals(
            "in play, the bad arm outlives phase 2 as often as computed",
            share_of(outlived),
            phases[1].bad_kept * phases[2].bad_kept,
        ),
        at_most(
            "the best arm is ever lost with chance at most 1/T",
            sum(phase(j, SHORT).best_dropped for j in range(1, 20)),
            1 / SHORT,
        ),
        at_most(
            f"the bad arm outlives phase {DECISIVE} with chance at most 1/T",
            phases[DECISIVE].bad_kept,
            1 / SHORT,
        ),
    ]


def across_horizons(lab: Lab, chart: Chart) -> list[Claim]:
    horizons = lab.size([SHORT, 5000, 10**4, 30_000, 10**5, 300_000, 10**6], [30_000, 10**5])
    races = {
        T: lab.race(
            "TwoArm", ["elimination", "etc"], lab.size(1000 if T <= 10**5 else 200, 200), horizon=T
        )
        for T in horizons
    }
    ours, etc = ({T: regret(races[T], agent) for T in horizons} for agent in ("elimination", "etc"))
    bounds = {T: theory.elimination_bound([0, GAP], T, 1.0) for T in horizons}
    chart.panel("beside explore-then-commit", "horizon T", "regret", log="xy")
    chart.measured("elimination", ours)
    chart.measured("etc", etc)
    chart.predicted("elimination's bound", bounds)

    def expected_ratio(T: int) -> Estimate:
        phases = [phase(j, T) for j in PHASES]
        reached = np.cumprod([1, *(each.bad_kept for each in phases[:-1])])
        expected = GAP * float(reached @ [each.pulls for each in phases])
        return Estimate(expected / theory.etc_regret(GAP, T, 1.0, math.ceil((T / 2) ** (2 / 3))))

    around = 30_000, 10**5
    return [
        throughout(
            {f"T = {T}": at_most("regret is under its bound", ours[T], bounds[T]) for T in horizons}
        ),
        equals(
            "the horizon at which it overtakes etc",
            crossing({T: ours[T] / etc[T].value for T in around}),
            crossing({T: expected_ratio(T) for T in around}).value,
        ),
    ]


def crossing(ratios: dict[int, Estimate]) -> Estimate:
    """Where the line through two ratios passes 1, on logarithmic axes."""
    (first, before), (last, after) = ratios.items()
    span, high, low = math.log(last / first), math.log(before.value), math.log(after.value)
    horizon = first * math.exp(span * high / (high - low))
    wobble = math.hypot(low * before.error / before.value, high * after.error / after.value)
    return Estimate(horizon, horizon * span * wobble / (high - low) ** 2)
