"""Both leaders have √T regret, and the lazy one needs only log₂ T oracle calls."""

import math

import agents
from bandit_gym.report.palette import GREY, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import equals, slope_of, throughout
from bandit_gym.studies.lab import Findings, Lab, regret

# The rate is a limit. At these horizons, lower-order terms still bend the line a little.
ALLOWANCE = 0.03


def run(lab: Lab) -> Findings:
    horizons = [2**power for power in lab.size(range(8, 15), range(8, 13, 2))]
    # At fixed noise the regret levels off. The worst case has noise that nears 1/2.
    races = {
        T: lab.race(
            "Thresholds",
            ["ftl", "lazy-ftl"],
            lab.size(1000, 300),
            noise=0.5 - 2 / T**0.5,
            horizon=T,
        )
        for T in horizons
    }
    chart, claims = Chart("Learning a threshold online, at noise 1/2 - 2/√T", panels=2), []
    chart.panel("regret to the best threshold", "horizon T", "extra mistakes", log="xy")
    for agent in ("ftl", "lazy-ftl"):
        regrets = {T: regret(races[T], agent) for T in horizons}
        chart.measured(agent, regrets)
        text = f"{agent}'s log-log slope is 1/2, give or take {ALLOWANCE} for lower-order terms"
        claims.append(equals(text, slope_of(horizons, list(regrets.values())), 0.5, ALLOWANCE))
    chart.predicted("√T", {T: T**0.5 for T in horizons}, LineStyle(GREY, "dotted"))

    chart.panel("the cost", "horizon T", "oracle calls", log="xy")
    for agent, lazy, name, formula in (
        ("ftl", False, "T", float),
        ("lazy-ftl", True, "log₂ T", math.log2),
    ):
        calls = {T: oracle_calls(T, lazy) for T in horizons}
        chart.measured(agent, calls)
        claims.append(
            throughout(
                {
                    f"T = {T}": equals(
                        f"{agent} calls the oracle {name} times", calls[T], formula(T)
                    )
                    for T in horizons
                }
            )
        )
    return chart.findings(*claims)


def oracle_calls(horizon: int, lazy: bool) -> int:
    """As the oracle itself counts them."""
    calls = []

    def oracle(examples: list[tuple[float, int]]) -> object:
        calls.append(len(examples))
        return round

    agents.online_erm(oracle, [(0.0, 0)] * horizon, lazy)
    return len(calls)
