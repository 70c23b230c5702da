import math

import pytest
from matplotlib.figure import Figure
from support import race, row_of

from bandit_gym.report.agent_styles import built_in_styles, styles_for
from bandit_gym.report.text import one_line, with_margin


def test_the_plot_draws_each_curve_to_its_final_regret():
    results, axes = (
        race("Bandit-TwoArm-v0", {"_$x^$": "ucb", "b": "etc"}, runs=5, compile=False),
        Figure().subplots(),
    )
    results.plot(axes).draw_without_rendering()
    assert axes.lines[0].get_ydata()[-1] == row_of(results, "_$x^$").cumulative_regret
    assert axes.get_legend().get_texts()[0].get_text().startswith("_$x^$: ")


def test_a_wide_field_gets_a_close_up():
    agents = ["ucb", "moss", "thompson", "etc", "ada-ucb", "random"]
    whole, close = race("Bandit-TwoArm-v0", agents, runs=20, compile=False).plot().axes
    assert close.get_ylim()[1] < 100 < whole.get_ylim()[1]


def test_the_close_up_holds_the_bands_of_the_leaders():
    agents = {**dict.fromkeys("abcde", "ucb"), "random": "random"}
    results = race("Bandit-TwoArm-v0", agents, runs=20, compile=False)
    results.summary.loc[0, "cumulative_regret_se"] = results.summary["cumulative_regret"][0] / 5
    regret, error = results.summary.loc[0, ["cumulative_regret", "cumulative_regret_se"]]
    assert results.plot().axes[1].get_ylim()[1] > regret + 2.093 * error


def test_no_two_agents_look_alike():
    looks = styles_for([*built_in_styles(), *map(str, range(10))])
    assert len(set(looks.values())) == len(looks)


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [
        (1471.23, 2.34, "1,471 ± 2"),
        (15.53, 0.52, "15.5 ± 0.5"),
        (0, 0, "0"),
        (0.3, 1e-17, "0.3000"),
        (1471.23, 0.04, "1,471.23 ± 0.04"),
        (2, math.nan, "2.000"),
    ],
)
def test_a_value_and_its_margin_share_a_decimal_place(value, margin, text):
    assert with_margin(value, margin) == text


def test_a_name_cannot_steer_the_terminal():
    assert one_line("a\x1b[2J\nb") == "a [2J b"
