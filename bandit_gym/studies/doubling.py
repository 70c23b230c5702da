"""Both restart schedules keep their constants at every round."""

import math

import numpy as np

from agents import Doubling, Random
from bandit_gym import theory
from bandit_gym.protocol import Floats, Problem
from bandit_gym.report.palette import BLUE, GREEN, ORANGE, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import above, at_most, throughout
from bandit_gym.studies.lab import Findings, Lab, curve, excess

HORIZON, GAPS = 60_000, [0.0, 1.0]
GEOMETRIC, SQUARING = "doubling(ucb)", "doubling(ucb, 'squaring')"


class Witness(Random):
    """Notes the horizon of each restart."""

    def __init__(self) -> None:
        self.epochs: list[int | None] = []

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.epochs.append(problem.horizon)


def charged(schedule: str, cost: np.ufunc) -> Floats:
    """For each round, the summed cost of the epochs that a real `Doubling` has begun by then."""
    witness = Witness()
    agent = Doubling(witness, schedule)
    agent.reset(Problem(n_arms=2), np.random.default_rng(0))
    begun = []
    for _ in range(HORIZON):
        begun.append(len(witness.epochs))
        agent.update(0, 0, 0.0, 0)
    totals: Floats = cost(np.array(witness.epochs, float)).cumsum()[np.array(begun) - 1]
    return totals


def run(lab: Lab) -> Findings:
    chart, claims = Chart("The doubling trick", panels=2), []
    chart.panel(
        "the bounds of the epochs begun, summed", "round t", "multiple of the bound at t", "x"
    )
    rounds = np.arange(3, HORIZON + 1)
    for schedule, cost, name, constant, colour in (
        ("geometric", np.sqrt, "√t", 2 + math.sqrt(2), ORANGE),
        ("squaring", np.log, "ln t", 4.0, GREEN),
    ):
        ratios = charged(schedule, cost)[2:] / cost(rounds)
        corners = np.flatnonzero(np.diff(ratios) > 0)
        shown = np.union1d(
            np.geomspace(1, len(rounds), 300).astype(int) - 1, [*corners, *corners + 1]
        )
        chart.measured(
            f"{schedule}, over {name}",
            dict(zip(rounds[shown], ratios[shown], strict=True)),
            LineStyle(colour),
        )
        chart.predicted(
            f"{constant:.3g}", dict.fromkeys((3, HORIZON), constant), LineStyle(colour, "dashed")
        )
        claims.append(
            at_most(f"{schedule} epochs cost at most this times {name}", ratios.max(), constant)
        )

    race = lab.race(
        "TwoArm", ["ucb", GEOMETRIC, SQUARING], lab.size(500, 40), gap=1, horizon=HORIZON
    )
    chart.panel("ucb on two Gaussian arms, gap 1", "round", "regret")
    for agent, dashes in (("ucb", "solid"), (GEOMETRIC, "dashdot"), (SQUARING, "dotted")):
        chart.measured(agent, curve(race, agent), LineStyle(BLUE, dashes))
    text = "with squaring, regret is under 4 times ucb's bound"
    under = {
        f"t = {t}": at_most(text, measured, 4 * theory.ucb_bound(GAPS, t, 1.0))
        for t, measured in curve(race, SQUARING).items()
    }
    worse = excess(race, GEOMETRIC, SQUARING)
    return chart.findings(
        *claims, throughout(under), above("on logarithmic regret, geometric costs more, by", worse)
    )
