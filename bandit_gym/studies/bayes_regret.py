"""Thompson sampling is under its Bayesian bound, and pulls an arm as often as it is best."""

import numpy as np

from bandit_gym import theory
from bandit_gym.report.palette import BLUE, GREEN, ORANGE, PINK, LineStyle
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, at_most, equals, share_of, throughout
from bandit_gym.studies.lab import Findings, Lab, curve

# The prior leans to large θ. Under a symmetric one, any fair agent would pass.
THETAS = np.arange(0.01, 1, 0.02)
MEANS = np.column_stack([THETAS, 1 - THETAS, np.full(len(THETAS), 0.6)])
PRIOR = THETAS / THETAS.sum()
ROUNDS = [1, 2, 5, 10, 20, 50]


def run(lab: Lab) -> Findings:
    chart, claims = Chart("Thompson sampling, on tasks drawn from its prior", panels=2), []
    chart.panel("Bayesian regret", "round", "regret", log="xy")
    for task, name, n_arms, dashes in (
        ("BernoulliPrior", "5 independent arms", 5, "solid"),
        ("Parametric", "3 arms, one parameter", 3, "dashdot"),
    ):
        regrets = curve(lab.race(task, ["thompson"], lab.size(2000, 200), horizon=1000), "thompson")
        bounds = {t: theory.thompson_bayes_bound(n_arms, t) for t in regrets}
        chart.measured(name, regrets, LineStyle(GREEN, dashes))
        chart.predicted(f"bound for {n_arms} arms", bounds, LineStyle("black", dashes))
        text = f"regret on {name} is under sqrt(nt ln(n)/2)"
        claims.append(
            throughout({f"t = {t}": at_most(text, regrets[t], bounds[t]) for t in regrets})
        )
    return chart.findings(*claims, *probability_matching(lab, chart))


def probability_matching(lab: Lab, chart: Chart) -> list[Claim]:
    runs = lab.size(20_000, 3000)
    race = lab.race(
        "Parametric", ["thompson"], runs, record=True, means=MEANS, prior=PRIOR, horizon=50
    )
    actions, rewards = race.actions["thompson"], race.rewards["thompson"]
    is_best = np.eye(3)[MEANS.argmax(axis=1)]

    chart.panel("means (θ, 1 - θ, 0.6), with a prior ∝ θ", "round", "share of runs", log="x")
    overall: dict[str, Claim] = {}
    for arm, colour in enumerate((BLUE, ORANGE, PINK)):
        shares, chance = (
            {t: share_of(actions[:, t - 1] == arm) for t in ROUNDS},
            PRIOR @ is_best[:, arm],
        )
        chart.measured(f"arm {arm} is pulled", shares, LineStyle(colour), line=False)
        chart.predicted(
            f"arm {arm} is best", dict.fromkeys(ROUNDS, chance), LineStyle(colour, "dashed")
        )
        text = "in any round, an arm is pulled as often as it is best"
        overall |= {f"arm {arm}, round {t}": equals(text, shares[t], chance) for t in ROUNDS}

    given = {}
    for first, paid in np.ndindex(3, 2):
        posterior = PRIOR * (MEANS[:, first] if paid else 1 - MEANS[:, first])
        seconds = actions[(actions[:, 0] == first) & (rewards[:, 0] == paid), 1]
        for arm in range(3 if len(seconds) else 0):
            given[f"arm {arm}, after arm {first} paid {paid}"] = equals(
                "given the first pull, the second follows the posterior",
                share_of(seconds == arm),
                posterior @ is_best[:, arm] / posterior.sum(),
            )
    return [throughout(overall), throughout(given)]
