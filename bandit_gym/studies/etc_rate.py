"""Worst-case regret grows as T^(2/3) for explore-then-commit, and as √T for MOSS."""

from collections.abc import Iterator

from bandit_gym.inference.estimates import Estimate, slope_of
from bandit_gym.studies.claims import Claim, check
from bandit_gym.studies.study import Study, regret

# The rates are limits. At these horizons, lower-order terms still bend the line a little.
ALLOWANCE = 0.03
# On shrinking gaps alone, even random play would have the claimed rate.
FIXED_GAPS = [0.5, 1.0]


def run(study: Study) -> Iterator[Claim]:
    horizons = study.size([100, 316, 1000, 3162, 10_000, 31_623], [100, 1000, 10_000])
    runs = study.size(1000, 300)

    def worst(agent: str, horizon: int, gaps: list[float]) -> Estimate:
        def at(gap: float, runs: int) -> Estimate:
            return regret(study.race("TwoArm", [agent], runs, gap=gap, horizon=horizon), agent)

        # The largest of noisy values is too large, so the gap that gave it is played afresh.
        return at(max(gaps + FIXED_GAPS, key=lambda gap: at(gap, runs // 2)), runs)

    chart = study.new_chart("Regret on two Gaussian arms, at the worst gap", panels=1)
    chart.panel("on logarithmic axes, the slope is the rate", "horizon T", "regret", log="xy")
    for agent, rate, name, scales in (
        ("etc", 2 / 3, "2/3", (0.7, 1.4)),
        ("moss", 1 / 2, "1/2", (2, 3, 4, 6, 9, 14)),
    ):
        points = {T: worst(agent, T, [c * T ** (rate - 1) for c in scales]) for T in horizons}
        guide = {T: points[horizons[-1]].value * (T / horizons[-1]) ** rate for T in horizons}
        chart.measured(agent, points, f"{agent} none")
        chart.predicted(f"slope {name}", guide, f"{agent} --")
        text = f"{agent}'s log-log slope is {name}, give or take {ALLOWANCE} for lower-order terms"
        yield check(text, slope_of(points), "=", rate, ALLOWANCE)
