"""Hedge stays under its bound whoever sets the losses, and follow-the-leader does not."""

from collections.abc import Iterator
from typing import Any

from bandit_gym import theory
from bandit_gym.studies.claims import Claim, check_each
from bandit_gym.studies.study import Study, finals, regret

AGENTS = ["hedge", "ftl"]
# Each kind of loss: its task, that task's arguments, its arms, and the width of its range.
KINDS: dict[str, tuple[str, dict[str, Any], int, float]] = {
    "random": ("Experts", {"means": [0.5] * 10}, 10, 1.0),
    "alternating": ("Alternating", {}, 2, 1.0),
    "adaptive": ("Cover", {}, 20, 2.0),
}


def run(study: Study) -> Iterator[Claim]:
    horizons = study.size([10, 30, 100, 300, 1000, 3000, 10_000], [100, 1000])
    chart, runs = study.new_chart("Hedge and follow-the-leader", panels=3), study.size(200, 20)
    for kind, (task, arguments, n_arms, spread) in KINDS.items():
        races = {
            T: study.race(task, AGENTS, runs, horizon=T, mixture=True, **arguments)
            for T in horizons
        }
        bounds = {T: theory.hedge_bound(n_arms, T, spread) for T in horizons}
        chart.panel(f"{kind} losses, {n_arms} experts", "horizon T", "regret", log="xy")
        for agent in AGENTS:
            chart.measured(agent, {T: regret(races[T], agent) for T in horizons})
        chart.predicted("hedge's bound", bounds)
        text = f"on {kind} losses, hedge's worst run is under its bound"
        yield check_each(text, {T: finals(races[T], "hedge").max() for T in horizons}, "≤", bounds)
        if kind == "alternating":
            best = {T: finals(races[T], "ftl").min() for T in horizons}
            text = "there, ftl's best run has regret (T - 1)/2"
            yield check_each(text, best, "≥", {T: (T - 1) / 2 for T in horizons})
