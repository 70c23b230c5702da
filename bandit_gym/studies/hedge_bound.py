"""Hedge stays under its bound whoever sets the losses, and follow-the-leader does not."""

from typing import Any

from bandit_gym import theory
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import at_least, at_most, throughout
from bandit_gym.studies.lab import Findings, Lab, finals, regret

# Each kind of loss: its task, that task's arguments, its arms, and the width of its range.
KINDS: dict[str, tuple[str, dict[str, Any], int, float]] = {
    "random": ("Experts", {"means": [0.5] * 10}, 10, 1.0),
    "alternating": ("Alternating", {}, 2, 1.0),
    "adaptive": ("Cover", {}, 20, 2.0),
}


def run(lab: Lab) -> Findings:
    horizons = lab.size([10, 30, 100, 300, 1000, 3000, 10_000], [100, 1000])
    chart, claims = Chart("Hedge and follow-the-leader", panels=3), []
    for kind, (task, arguments, n_arms, spread) in KINDS.items():
        races = {
            T: lab.race(
                task, ["hedge", "ftl"], lab.size(200, 20), horizon=T, mixture=True, **arguments
            )
            for T in horizons
        }
        bounds = {T: theory.hedge_bound(n_arms, T, spread) for T in horizons}
        chart.panel(f"{kind} losses, {n_arms} experts", "horizon T", "regret", log="xy")
        for agent in ("hedge", "ftl"):
            chart.measured(agent, {T: regret(races[T], agent) for T in horizons})
        chart.predicted("hedge's bound", bounds)
        text = f"on {kind} losses, hedge's worst run is under its bound"
        claims.append(
            throughout(
                {
                    f"T = {T}": at_most(text, finals(races[T], "hedge").max(), bounds[T])
                    for T in horizons
                }
            )
        )
        if kind == "alternating":
            text = "there, ftl's best run has regret (T - 1)/2"
            claims.append(
                throughout(
                    {
                        f"T = {T}": at_least(text, finals(races[T], "ftl").min(), (T - 1) / 2)
                        for T in horizons
                    }
                )
            )
    return chart.findings(*claims)
