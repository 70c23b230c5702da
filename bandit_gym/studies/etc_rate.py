"""Worst-case regret grows as T^(2/3) for explore-then-commit, and as √T for MOSS."""

from bandit_gym.report.palette import LineStyle, built_in_styles
from bandit_gym.studies.chart import Chart
from bandit_gym.studies.claims import Estimate, equals, slope_of
from bandit_gym.studies.lab import Findings, Lab, regret

# The rates are limits. At these horizons, lower-order terms still bend the line a little.
ALLOWANCE = 0.03


def run(lab: Lab) -> Findings:
    horizons = lab.size([100, 316, 1000, 3162, 10_000, 31_623], [100, 1000, 10_000])
    runs = lab.size(1000, 300)

    def worst(agent: str, horizon: int, gaps: list[float]) -> Estimate:
        def at(gap: float, runs: int) -> Estimate:
            return regret(lab.race("TwoArm", [agent], runs, gap=gap, horizon=horizon), agent)

        # The largest of noisy values is too large, so the gap that gave it is played afresh.
        return at(max(gaps, key=lambda gap: at(gap, runs // 2)), runs)

    etc = {
        T: worst("etc", T, [c * T ** (-1 / 3) for c in (0.7, 1.4)] + [0.5, 1.0]) for T in horizons
    }
    moss = {T: worst("moss", T, [c / T**0.5 for c in (2, 3, 4, 6, 9, 14)]) for T in horizons}

    chart, claims = Chart("Regret on two Gaussian arms, at the worst gap", panels=1), []
    chart.panel("on logarithmic axes, the slope is the rate", "horizon T", "regret", log="xy")
    for agent, points, rate, name in (("etc", etc, 2 / 3, "2/3"), ("moss", moss, 1 / 2, "1/2")):
        last = horizons[-1]
        guide = {T: points[last].value * (T / last) ** rate for T in horizons}
        chart.measured(agent, points, line=False)
        chart.predicted(f"slope {name}", guide, LineStyle(built_in_styles()[agent].color, "dashed"))
        text = f"{agent}'s log-log slope is {name}, give or take {ALLOWANCE} for lower-order terms"
        claims.append(equals(text, slope_of(horizons, list(points.values())), rate, ALLOWANCE))
    return chart.findings(*claims)
