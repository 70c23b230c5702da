"""The choices of `Results.plot`, its files, and its respect for the user's settings."""

import itertools
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from support import AB_TABLE, race

from bandit_gym import InputError
from bandit_gym.report.agent_styles import built_in_styles
from bandit_gym.report.choices import USUAL
from bandit_gym.report.looks import lines_for

NAME = "a $x^$ b"
SMALL = {"horizon": 60, "runs": 8, "compile": False}


@pytest.fixture(autouse=True)
def no_open_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def results():
    return race("Bandit-TwoArm-v0", {"ucb": "ucb", NAME: "thompson", "random": "random"}, **SMALL)


@pytest.fixture(scope="module")
def sweep():
    swept = {"env.gap": [0.5, 1], "etc.m": [2, 4]}
    return race("Bandit-TwoArm-v0", ["etc", "ucb"], sweep=swept, **SMALL)


def drawn(results, **choices):
    results.plot(axes := Figure().subplots(), **choices).draw_without_rendering()
    return axes


def legend_of(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_agents_keep_their_look_and_come_in_the_order_asked(results):
    some, every = drawn(results, agents=["random", NAME], band=None), drawn(results)
    finals = results.summary.set_index("agent")["cumulative_regret"]
    assert [line.get_ydata()[-1] for line in some.lines] == list(finals[["random", NAME]])
    looks = [
        {(e.get_label(), e.get_color(), e.get_marker()) for e in a.lines} for a in (some, every)
    ]
    assert looks[0] < looks[1]
    assert (len(some.collections), len(every.collections)) == (0, 3)


def test_the_share_of_best_pulls_is_drawn_without_a_band(results):
    axes = drawn(results, agents="ucb", measure="best_arm_share")
    shares = results.progress.query("agent == 'ucb'")["best_arm_share"]
    assert (list(axes.lines[0].get_ydata()), list(axes.collections)) == (list(shares), [])


def test_labels_hold_mathematics_and_names_do_not(results, tmp_path):
    figure = results.plot(agents=["ucb", NAME], labels={"ucb": r"$\alpha$"}, colors=["red", "0.5"])
    assert [line.get_color() for line in figure.axes[0].lines] == ["red", "0.5"]
    for _ in ("our legend", "one that the user makes"):
        figure.savefig(tmp_path / "a.svg")
        text = "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
        assert ("\N{GREEK SMALL LETTER ALPHA}" in text, "alpha" in text) == (True, False)
        assert NAME in text
        figure.axes[0].legend(loc="lower right")


def test_the_labels_and_title_that_we_wrote_can_take_mathematics(results, tmp_path):
    (axes,) = results.plot().axes
    axes.set(xlabel=r"$\beta$", ylabel=r"$\beta$")
    axes.set_title(r"$\beta$", loc="left")
    axes.figure.savefig(tmp_path / "a.svg")
    text = "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert text.count("\N{GREEK SMALL LETTER BETA}") == 3


@pytest.mark.parametrize("when", ["before", "argument", "after"])
def test_log_axes_frame_the_curves_whenever_they_are_set(results, when):
    axes = Figure().subplots(
        subplot_kw={"xscale": "log", "yscale": "log"} if when == "before" else {}
    )
    results.plot(axes, log="xy" if when == "argument" else None)
    if when == "after":
        axes.set(xscale="log", yscale="log")
    axes.figure.draw_without_rendering()
    means = results.curves["cumulative_regret"]
    assert axes.get_xlim() == pytest.approx((1, 60))
    low, high = axes.get_ylim()
    assert means[means > 0].min() / 2 < low <= means[means > 0].min()
    assert means.max() <= high < 2 * means.max()
    assert "10^{1}" in "".join(label.get_text() for label in axes.get_xticklabels())


def test_a_log_axis_says_whom_it_hides():
    level = race("Bandit-TwoArm-v0", ["ucb"], env_kwargs={"gap": 0}, **SMALL)
    with pytest.warns(UserWarning, match="a log axis hides values of 0 or less, of ucb"):
        level.plot(Figure().subplots(subplot_kw={"yscale": "log", "ylim": (1, 2)}))


def test_what_the_user_put_on_the_axes_stays(results):
    axes = Figure().subplots(subplot_kw={"xlim": (5, 9), "ylabel": "$R_t$", "title": "mine"})
    axes.plot([1, 2], label="earlier")
    results.plot(axes, agents="ucb", labels=["UCB"])
    assert (axes.get_xlim(), axes.get_ylabel(), axes.get_title("left")) == ((5, 9), "$R_t$", "")
    assert legend_of(axes) == ["earlier", "UCB"]


def test_the_users_rcparams_win_and_stay(results, tmp_path):
    own = {"figure.figsize": (3.3, 2.4), "lines.linewidth": 0.6, "legend.fontsize": 5}
    own |= {"axes.prop_cycle": mpl.cycler(color="rgb"), "xtick.top": True}
    with mpl.rc_context(own):
        before = mpl.rcParams.copy()
        figure = results.plot()
        figure.savefig(tmp_path / "a.pdf")
        assert mpl.rcParams == before
    (axes,) = figure.axes
    assert tuple(figure.get_size_inches()) == (3.3, 2.4)
    assert [(line.get_color(), line.get_lw()) for line in axes.lines] == [(c, 0.6) for c in "rgb"]
    assert axes.get_legend().get_texts()[0].get_fontsize() == 5
    assert axes.spines["top"].get_visible()
    for text in (axes.yaxis.label, axes.get_legend()):
        assert figure.bbox.fully_containsy(text.get_window_extent().intervaly[1])


def test_sixty_agents_are_all_in_the_legend_and_on_the_figure():
    agents = {f"{'a long shared start ' * 3}{m}": f"etc(m={m})" for m in range(1, 61)}
    figure = race("Bandit-TwoArm-v0", agents, horizon=5, runs=1, compile=False).plot(band=None)
    figure.draw_without_rendering()
    axes = figure.axes[-1]
    assert len({text.partition(":")[0] for text in legend_of(axes)}) == 60
    assert all(figure.bbox.contains(*at) for at in axes.get_legend().get_window_extent().corners())
    assert axes.bbox.width / figure.dpi > 5


# Linear RGB as it is seen without red, green or blue cones (Machado, Oliveira and Fernandes 2009).
SIGHTS = {
    "grey": [[0.2126, 0.7152, 0.0722]] * 3,
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def key_of(look):
    """A line as a legend shows it, at 200 dots an inch."""
    figure = Figure(figsize=(0.5, 0.15), dpi=200)
    figure.add_artist(mpl.lines.Line2D([0, 0.5, 1], [0.5] * 3, markevery=[1], **look))
    (canvas := FigureCanvasAgg(figure)).draw()
    return (np.asarray(canvas.buffer_rgba())[..., :3] / 255) ** 2.2


@pytest.mark.parametrize("names", [[*built_in_styles()], [*map(str, range(60))]], ids=len)
def test_any_two_lines_differ_in_grey_and_to_colour_blind_readers(names):
    keys = np.array(
        [key_of(look) for look in lines_for(names, dict(zip(names, names, strict=True)), USUAL)]
    )
    for sight, matrix in SIGHTS.items():
        seen = (keys @ np.transpose(matrix)).clip(0, 1) ** (1 / 2.2)
        for (one, first), (other, second) in itertools.combinations(
            zip(names, seen, strict=True), 2
        ):
            # At least eight square points differ by a fifth of the way from black to white.
            area = (np.abs(first - second).max(axis=-1) > 0.2).sum() * (72 / 200) ** 2
            assert area > 8, (sight, one, other)


@pytest.mark.parametrize(
    ("env", "settings", "constant"),
    [
        ("TwoArm", {"delay": 5}, 2 / 0.5),
        ("Gaussian", {"env_kwargs": {"means": [1, 0.5, 0], "sigma": [9, 1, 2]}}, 2 / 0.5 + 8),
        ("Bernoulli", {"env_kwargs": {"means": [0.5, 0.2]}}, 0.3 / math.log(0.4**0.2 * 1.6**0.8)),
        ("Poisson", {"env_kwargs": {"means": [1, 2], "shuffle": True}}, 1 / (1 - math.log(2))),
    ],
)
def test_the_lower_bound_is_lai_and_robbinss(env, settings, constant):
    axes = drawn(race(f"Bandit-{env}-v0", ["random"], **SMALL | settings), lower_bound=True)
    assert axes.lines[-1].get_ydata() == pytest.approx(constant * np.log(np.arange(1, 61)))
    assert legend_of(axes)[-1] == "Lai-Robbins bound"


@pytest.mark.parametrize(
    ("env", "settings", "message"),
    [
        ("Piecewise", {}, "same in every round"),
        ("BernoulliPrior", {}, "same in every round and run"),
        ("Linear", {}, "separate arms"),
        ("Data", {"env_kwargs": {"data": AB_TABLE}}, "lai_robbins_constant"),
        ("TwoArm", {"goal": "best-arm"}, "is on cumulative_regret"),
        ("TwoArm", {"env_kwargs": {"sigma": 0}}, "is 0 here"),
    ],
)
def test_no_lower_bound_is_drawn_where_it_may_not_hold(env, settings, message):
    results = race(f"Bandit-{env}-v0", ["random"], **SMALL | settings)
    with pytest.raises(InputError, match=message):
        results.plot(lower_bound=True)
    assert pyplot.get_fignums() == []


def test_a_sweep_takes_the_same_choices(sweep):
    choices = {"agents": "etc", "labels": ["$E$"], "band": (0, 1), "log": "xy"}
    axes = drawn(sweep, **choices, lower_bound=True)
    assert legend_of(axes) == ["$E$ [m=2]", "$E$ [m=4]", "Lai-Robbins bound"]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert axes.lines[-1].get_ydata() == pytest.approx([4 * math.log(60), 2 * math.log(60)])
    runs = sweep.runs[sweep.runs["etc.m"] == 2].groupby("env.gap")["cumulative_regret"]
    ends = [segment[:, 1].tolist() for segment in axes.collections[0].get_segments()]
    assert ends == runs.agg(["min", "max"]).to_numpy().tolist()


def test_naming_a_sweeps_settings_draws_their_curves(sweep):
    names = ["ucb [env.gap=1]", "etc [m=2, env.gap=0.5]"]
    curve = sweep.curves.query("agent == 'ucb' and `env.gap` == 1")["cumulative_regret"]
    assert list(drawn(sweep, agents=names, band=(0.1, 0.9)).lines[0].get_ydata()) == list(curve)
    with pytest.raises(InputError, match="differs between these settings' tasks"):
        sweep.plot(agents=names, lower_bound=True)


def test_a_share_of_runs_has_a_band_even_when_no_run_is_wrong():
    results = race("Bandit-TwoArm-v0", ["halving"], goal="best-arm", env_kwargs={"gap": 9}, **SMALL)
    corners = drawn(results).collections[0].get_paths()[0].vertices
    assert sorted(corners[corners[:, 0] == 60, 1]) == pytest.approx([0, 1 - 0.025 ** (1 / 8)])
    with pytest.raises(InputError, match="wrong is 0 or 1 in each run"):
        results.plot(band=(0.1, 0.9))
    assert len(drawn(results, measure="simple_regret", band=(0.1, 0.9)).collections) == 1


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"agents": ["ubc"]}, "agents names 'ubc', which is not in the race; did you mean 'ucb'?"),
        ({"agents": []}, "agents is empty"),
        ({"labels": {"moss": "M"}}, "labels names 'moss'"),
        ({"labels": ["A"]}, "a list with one entry for each of agents="),
        ({"labels": {"ucb": 3}}, "must be text"),
        ({"labels": {"ucb": "$x^$"}}, "cannot read the mathematics in the label '$x^$'"),
        ({"colors": {"ucb": "blu"}}, "colors has 'blu' for 'ucb'"),
        ({"band": "sd"}, "band must be 'se', None or two quantiles"),
        ({"band": (5, 95)}, "at most 1; got 5"),
        ({"band": (0.9, 0.1)}, "lower quantile first"),
        ({"log": True}, "log must be one of 'x', 'y', 'xy'"),
        ({"measure": "regret"}, "measure must be one of 'cumulative_regret'"),
        ({"ax": ["ucb"]}, "Name agents by agents="),
    ],
)
def test_a_wrong_choice_is_named(results, choices, message):
    with pytest.raises(InputError, match=re.escape(message)):
        results.plot(**choices)


@pytest.mark.parametrize("folder", ["format_1", "format_2"])
def test_report_writes_a_figure_with_real_text_and_nothing_else(command, folder):
    folder = Path(__file__).parents[1] / "faults" / folder
    before = set(folder.iterdir())
    assert command("report", folder, "--figure", "regret.pdf") == (0, "Figure: regret.pdf\n", "")
    content = Path("regret.pdf").read_bytes()
    assert (b"/FontFile2" in content, b"/Type3" in content) == (True, False)
    assert set(folder.iterdir()) == before
    assert "add --figure FILE" in command("report", folder, "--log", "x")[2]


def test_report_takes_the_choices_of_plot(command):
    folder = Path(__file__).parents[1] / "faults/format_1"
    words = ["--agents", "ucb", "--labels", "Mine", "--band", 0.1, 0.9, "--lower-bound"]
    assert command("report", folder, "--figure", "a.svg", *words, "--colors", "#123456")[0] == 0
    text = Path("a.svg").read_text()
    assert all(each in text for each in (">Mine<", "10% to 90%", ">Lai-Robbins bound<", "#123456"))
