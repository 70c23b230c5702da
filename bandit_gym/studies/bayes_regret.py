"""Thompson sampling is under its Bayesian bound, and pulls an arm as often as it is best."""

from collections.abc import Iterator

import numpy as np

from bandit_gym import theory
from bandit_gym.inference.estimates import share_of
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Claim, check_each
from bandit_gym.studies.study import Study, curve

# The prior leans to large θ. Under a symmetric one, any fair agent would pass.
THETAS = np.arange(0.01, 1, 0.02)
MEANS = np.column_stack([THETAS, 1 - THETAS, np.full(len(THETAS), 0.6)])
PRIOR = THETAS / THETAS.sum()
ROUNDS = [1, 2, 5, 10, 20, 50]


def run(study: Study) -> Iterator[Claim]:
    chart = study.new_chart("Thompson sampling, on tasks drawn from its prior")
    chart.panel("Bayesian regret", "round", "regret", log="xy")
    for task, name, n_arms, dashes in (
        ("BernoulliPrior", "5 independent arms", 5, "solid"),
        ("Parametric", "3 arms, one parameter", 3, "dashdot"),
    ):
        race = study.race(task, ["thompson"], study.size(2000, 200), horizon=1000)
        regrets = curve(race, "thompson")
        bounds = {t: theory.thompson_bayes_bound(n_arms, t) for t in regrets}
        chart.measured(name, regrets, f"green {dashes}")
        chart.predicted(f"bound for {n_arms} arms", bounds, f"black {dashes}")
        text = f"regret on {name} is under sqrt(nt ln(n)/2)"
        yield check_each(text, regrets, "≤", bounds, "t = {}")
    yield from probability_matching(study, chart)


def probability_matching(study: Study, chart: Chart) -> Iterator[Claim]:
    runs = study.size(20_000, 3000)
    race = study.race(
        "Parametric", ["thompson"], runs, record=True, means=MEANS, prior=PRIOR, horizon=50
    )
    actions, rewards = race.actions["thompson"], race.rewards["thompson"]
    is_best = np.eye(3)[MEANS.argmax(axis=1)]

    shares = {(arm, t): share_of(actions[:, t - 1] == arm) for arm in range(3) for t in ROUNDS}
    chances = {(arm, t): PRIOR @ is_best[:, arm] for arm, t in shares}
    chart.panel("means (θ, 1 - θ, 0.6), with a prior ∝ θ", "round", "share of runs", log="x")
    for arm, colour in enumerate(("blue", "orange", "pink")):
        pulled = {t: shares[arm, t] for t in ROUNDS}
        chart.measured(f"arm {arm} is pulled", pulled, f"{colour} none")
        chart.predicted(f"arm {arm} is best", {t: chances[arm, t] for t in ROUNDS}, f"{colour} --")
    text = "in any round, an arm is pulled as often as it is best"
    yield check_each(text, shares, "=", chances, "arm {}, round {}")

    followed, expected = {}, {}
    for first, paid in np.ndindex(3, 2):
        posterior = PRIOR * (MEANS[:, first] if paid else 1 - MEANS[:, first])
        seconds = actions[(actions[:, 0] == first) & (rewards[:, 0] == paid), 1]
        for arm in range(3 if len(seconds) else 0):
            followed[arm, first, paid] = share_of(seconds == arm)
            expected[arm, first, paid] = posterior @ is_best[:, arm] / posterior.sum()
    text = "given the first pull, the second follows the posterior"
    yield check_each(text, followed, "=", expected, "arm {}, after arm {} paid {}")
