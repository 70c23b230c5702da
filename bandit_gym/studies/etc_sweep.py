"""Explore-then-commit against its m: simulation, exact formula and bound."""

from collections.abc import Iterator

from bandit_gym import theory
from bandit_gym.inference.estimates import share_above
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study, finals, regret

GAP, HORIZON = 0.5, 1000


def run(study: Study) -> Iterator[Claim]:
    exact = {m: theory.etc_regret(GAP, HORIZON, 1.0, m) for m in range(1, 201)}
    bounds = {m: theory.etc_bound([0, GAP], HORIZON, 1.0, m) for m in exact}
    best = min(exact, key=exact.__getitem__)
    tried = sorted({best, *study.size([1, 3, 6, 10, 15, 20, 28, 50, 67, 100, 150, 200], [5, 20])})
    etc = {m: f"etc(m={m})" for m in tried}
    race = study.race("TwoArm", [*etc.values(), "ucb"], study.size(10_000, 1000), horizon=HORIZON)
    simulated, ucb = {m: regret(race, etc[m]) for m in tried}, regret(race, "ucb")

    chart = study.new_chart(f"Explore-then-commit on two arms: gap {GAP}, {HORIZON:,} pulls", 1)
    x_label = "m, the pulls of each arm before it commits"
    chart.panel(f"the best m is {best}", x_label, "regret", log="y")
    chart.measured("etc, simulated", simulated, "etc none")
    chart.predicted("exact formula", exact, "black")
    chart.predicted("bound", bounds)
    chart.predicted("ucb", dict.fromkeys((1, 200), ucb.value), "ucb")

    # A run's regret is gap × m, plus the rest of the horizon if it commits wrongly.
    wrong = {m: share_above(finals(race, etc[m]), GAP * (m + 0.5)) for m in tried}
    chances = {m: (exact[m] / GAP - m) / (HORIZON - 2 * m) for m in tried}
    text = "it commits wrongly as often as the exact formula says"
    yield check_each(text, wrong, "=", chances, "m = {}")
    text = f"at the best m, {best}, regret is the formula's"
    yield check(text, simulated[best], "=", exact[best])
    yield check_each("the exact regret is under the bound", exact, "≤", bounds, "m = {}")
    yield check("ucb, which is not told the gap, has more than that", ucb, ">", exact[best])
