"""What a reader sees: on a phone, on paper, in the dark, and after Back."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from support import browser_page, race

from bandit_gym.report.command import command_for
from bandit_gym.report.page import write_page

LONG = [f"my_agents.py:Optimist(prior='uniform', width={n}, ties='random')" for n in range(12)]
ARMS = pd.DataFrame(
    {"arm": [f"caption {n}" for n in range(200)], "trials": 90, "successes": np.arange(200) % 30}
)
GOODS = ["T-shirt", "hoodie", "café mug", "sneakers"]
ADS = [
    f"{colour} {good}, ad {n}" for colour in ("Red", "Navy") for good in GOODS for n in range(25)
]
SMALL = {"horizon": 30, "runs": 3, "compile": False}
RACES = {
    "table": (
        "Bandit-Data-v0",
        dict.fromkeys(LONG, "random"),
        {"env_kwargs": {"data": ARMS, "means": "shrunk"}},
    ),
    "ads": (
        "Bandit-Data-v0",
        ["greedy", "random"],
        {"env_kwargs": {"data": ARMS.assign(arm=ADS)}, "horizon": 400},
    ),
    "far behind": (
        "Bandit-TwoArm-v0",
        ["etc(m=2)", "etc(m=3)", "random"],
        {"env_kwargs": {"sigma": 0.01}, "horizon": 400},
    ),
    "level": (
        "Bandit-TwoArm-v0",
        ["etc(m=100)", "etc(m=101)"],
        {"env_kwargs": {"sigma": 0.01}, "horizon": 400},
    ),
    "sure": ("Bandit-TwoArm-v0", ["top-two", "random"], {"goal": "best-arm", "delta": 0.1}),
    "budget": ("Bandit-TwoArm-v0", ["halving", "random"], {"goal": "best-arm"}),
    "changing": ("Bandit-Piecewise-v0", ["ucb", "random"], {"runs": 2}),
    "log": ("Bandit-TwoArm-v0", ["ucb", "random"], {"checkpoints": "log", "horizon": 500}),
    "one run": ("Bandit-TwoArm-v0", ["random"], {"runs": 1, "horizon": 1}),
    "sweep": (
        "Bandit-Bernoulli-v0",
        ["etc", "random"],
        {"sweep": {"etc.m": [1, 10], "env.means": [[0.25] * 20 + [last] for last in (0.5, 0.9)]}},
    ),
}

# For each text of a chart: its size as rendered, and whether it lies within its chart.
TEXTS = """texts => texts.map(text => {
    const own = text.getBoundingClientRect(), chart = text.ownerSVGElement.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    return [size, own.left >= chart.left - 3 && own.right <= chart.right + 3];
})"""
COLOURS = """elements => elements.map(each => {
    const style = getComputedStyle(each);
    return {text: style.fill, polyline: style.stroke}[each.tagName] ?? style.color;
})"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("pages"), {}
    for name, (env, agents, settings) in RACES.items():
        results = race(env, agents, **SMALL | settings)
        write_page(results, folder / f"{name}.html")
        found[name] = results, (folder / f"{name}.html").as_uri()
    return found


@pytest.fixture(scope="module")
def tab():
    with browser_page() as page:
        yield page


@pytest.fixture
def visit(tab, pages):
    def visit(name, width=1300, theme="light"):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=theme)
        tab.goto(pages[name][1])
        return tab

    errors = []
    tab.on("pageerror", note := lambda error: errors.append(error))
    yield visit
    tab.remove_listener("pageerror", note)
    assert errors == []


@pytest.mark.parametrize("name", RACES)
def test_a_phone_shows_charts_with_text_of_full_size(visit, name):
    page = visit(name, width=390)
    for switch in ("#log-y", "#log-x", "#log-spread", "h1"):
        sizes, fits = zip(*page.eval_on_selector_all("figure text", TEXTS), strict=True)
        assert min(sizes) >= 12
        assert all(fits)
        drawn = page.eval_on_selector_all("figure", "all => all.map(each => each.innerHTML)")
        assert not re.search("NaN|Infinity|null", "".join(drawn))
        page.click(switch)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("img").count() == 0
    assert "is better" in page.inner_text("#directions")
    assert page.locator("#ranking td").first.inner_text().startswith("1")


def test_charts_follow_a_window_that_narrows(visit):
    page = visit("changing")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.querySelector('#curves > svg').getAttribute('width') < 390")
    assert page.locator("#curves .change").count() == 4


def test_uneven_points_stand_at_their_rounds(visit, pages):
    rounds, page = pages["log"][0].curves["round"].unique(), visit("log")
    for expected in np.log(rounds), rounds:
        points = page.locator("#curves polyline").first.get_attribute("points").split()
        x = np.array([float(point.partition(",")[0]) for point in points])
        shares = (expected - expected[0]) / np.ptp(expected)
        assert (x - x[0]) / np.ptp(x) == pytest.approx(shares, abs=1e-3)
        page.uncheck("#log-x")


def test_a_band_keeps_its_whole_height(visit, pages):
    curves, page = pages["changing"][0].curves.query("agent == 'random'"), visit("changing")
    page.uncheck("#ranking label:has-text('ucb') input")
    mean, half_width = curves["cumulative_regret"], 12.7062 * curves["cumulative_regret_se"]
    band, line, chart = (
        page.eval_on_selector(f"#curves {each}", "e => [e.getBBox().y, e.getBBox().height]")
        for each in ("polygon", "polyline", "line.grid")
    )
    expected = ((mean + half_width).max() - (mean - half_width).min()) / np.ptp(mean)
    assert expected > 1.5
    assert band[1] / line[1] == pytest.approx(expected, rel=0.01)
    assert chart[0] < band[0] < sum(band) < sum(chart)


@pytest.mark.parametrize("width", [390, 1300])
def test_long_names_stay_distinct(visit, width):
    page = visit("table", width)
    for names in (
        "#spread .label",
        "#intervals .label",
        "#curves :is(.label, li)",
        "#arms th:not(.key)",
    ):
        assert len(set(page.locator(names).all_text_contents())) == len(LONG)
    assert len(set(visit("sweep", width).locator("#task option").all_text_contents())) == 2


def test_a_search_says_what_it_leaves_out(visit):
    page = visit("table")
    page.fill("#find", "caption 1")
    assert page.locator("#arms tbody tr").count() == 30
    assert '111 arms that match "caption 1"; 81 not shown' in page.inner_text("#arm-count")
    page.click("#more")
    assert page.locator("#arms tbody tr").count() == 111
    assert page.is_hidden("#more")
    page.fill("#find", "nothing")
    assert page.inner_text("#arm-count") == 'None of 200 arms match "nothing".'


def test_each_of_200_arms_has_its_share_of_the_pulls(visit, pages):
    pulls = pages["ads"][0].arms.pivot(index="name", columns="agent", values="pulls")
    page = visit("ads")
    page.click("#more")

    def table():
        rows = (
            "all => all.map(row => [...row.cells].map(cell => cell.textContent.replace('%', '')))"
        )
        head, *body = page.eval_on_selector_all("#arms tr", rows)
        shown = pd.DataFrame(body, columns=head).set_index("arm")
        return shown.loc[pulls.index, pulls.columns].to_numpy(float)

    assert table() == pytest.approx(100 * pulls.to_numpy() / 400, abs=0.006)
    page.check("#counts")
    assert table() == pytest.approx(pulls.to_numpy(), rel=1e-3)


@pytest.mark.parametrize(
    ("typed", "pattern", "is_near"),
    [
        ("hoodie  NAVY", "Navy hoodie", False),
        ("cafe", "café", False),
        ("red tshirt 12", "Red T-shirt, ad 12", False),
        ("ad 4 mug", "mug, ad 4", False),
        ("sneekers red", "Red sneakers", True),
        ("nvay hodie", "Navy hoodie", True),
        ("hoodie 77", "no such arm", False),
    ],
)
def test_a_search_forgives(visit, typed, pattern, is_near):
    page = visit("ads")
    page.fill("#find", typed)
    if page.is_visible("#more"):
        page.click("#more")
    found = page.locator("#arms td.name").all_inner_texts()
    assert sorted(found) == sorted(name for name in ADS if pattern in name)
    assert ("nearly" in page.inner_text("#arm-count")) == is_near


@pytest.mark.parametrize("width", [390, 1300])
@pytest.mark.parametrize("name", ["far behind", "level"])
def test_leaders_whose_curves_touch_get_a_close_up(visit, name, width):
    def gap(figure):
        lines = page.locator(f"{figure} polyline").all()[:2]
        first, second = (float(each.get_attribute("points").rpartition(",")[2]) for each in lines)
        return first - second

    page = visit(name, width)
    assert 0 < gap("#curves") < 5
    assert gap("#close-up") > 40
    assert ("less the mean curve" in page.inner_text("#leaders-hint")) == (name == "level")
    page.locator("#ranking input").first.uncheck()
    assert page.is_hidden("#leaders")


def test_names_stay_in_sight_while_a_phone_scrolls_a_table(visit):
    page = visit("table", width=390)
    scroll = "box => { box.scrollTo(1e4, 1e4); box.scrollIntoView(); return box.scrollLeft }"
    is_seen = """cell => {
        const {left, right, top, bottom} = cell.getBoundingClientRect();
        const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        return left >= 0 && cell.contains(uppermost);
    }"""
    for table, names in (
        ("#ranking", ["td.name >> nth=0"]),
        ("#arms", ["td.name >> nth=-1", "th >> nth=-1"]),
    ):
        assert page.eval_on_selector(f"{table} .scroll", scroll) > 100
        assert all(page.locator(f"{table} {name}").evaluate(is_seen) for name in names)


def test_a_sweeps_charts_follow_the_ticks(visit):
    def points():
        figures = page.locator("#sweeps figure").all()
        return [figure.locator("circle").count() for figure in figures]

    page = visit("sweep")
    assert points() == [8, 6]
    page.uncheck("#ranking label:has-text('random') input")
    assert points() == [4, 4]
    assert "random" not in page.inner_html("#sweeps")
    page.uncheck("#ranking label:has-text('m=10') input")
    assert points() == [2, 2]
    assert "m=10" not in page.inner_html("#sweeps")
    page.uncheck("#ranking label:has-text('m=1]') input")
    assert points() == [0, 0]


@pytest.mark.parametrize("width", [390, 1300])
def test_the_command_is_one_line_and_a_button_copies_it(visit, pages, width):
    page, command = visit("sweep", width), command_for(pages["sweep"][0].experiment)
    assert page.locator("#command").bounding_box()["height"] < 65
    page.click("#copy")
    page.focus("#find")
    page.keyboard.press("ControlOrMeta+V")
    assert page.input_value("#find") == command
    assert (page.inner_text("#copied"), page.inner_text("#needs")) == ("Copied.", "")


def test_back_and_forward_keep_controls_and_view_together(visit, pages):
    def seen():
        assert page.inner_text("h1") == page.input_value("#task")
        assert page.locator("#ranking :checked").count() == page.locator("#curves polyline").count()
        controls = (
            page.is_checked("#log-y"),
            page.input_value("#measure"),
            page.input_value("#find"),
        )
        return *controls, *map(page.inner_html, ("h1", "#curves", "#spread", "#arms"))

    page = visit("sweep")
    first = seen()
    page.select_option("#task", index=1)
    page.check("#log-y")
    page.select_option("#measure", "total reward")
    page.fill("#find", "arm 2")
    page.locator("#ranking input").first.uncheck()
    second = seen()
    assert all(before != after for before, after in zip(first, second, strict=True))
    page.goto(pages["sure"][1])
    for step, expected in [
        (page.go_back, second),
        (page.go_back, first),
        (page.go_forward, second),
        (page.reload, second),
    ]:
        step()
        assert seen() == expected


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not on the PATH")
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_paper_has_every_cell_at_full_size(visit, tmp_path, paper):
    page = visit("table", width=390, theme="dark")
    cells = page.locator("table :is(td, #ranking th):not(.key)").all_inner_texts()
    page.pdf(path=tmp_path / "page.pdf", format=paper)
    boxes = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "page.pdf", "-"], text=True)
    words = re.findall(r'yMin="(.*?)" xMax=".*?" yMax="(.*?)">(.*?)<', boxes)
    wanted = pd.Series(" ".join(cells).split()).value_counts()
    printed = pd.Series([word for *_, word in words]).value_counts()
    assert (printed.reindex(wanted.index, fill_value=0) >= wanted).all()
    assert min(float(bottom) - float(top) for top, bottom, _ in words) > 8
    assert page.locator("#ranking table").count() == 1


def contrast(*colours):
    """WCAG's ratio, for two colours as a browser gives them."""
    rgb = np.array([re.findall(r"[\d.]+", each)[:3] for each in colours], float) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return lighter / darker


@pytest.mark.parametrize("name", ["table", "sweep"])
def test_the_dark_theme_has_readable_contrast(visit, name):
    page = visit(name, theme="dark")
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert contrast(background, "rgb(0, 0, 0)") < 1.5
    for selector, least in {"h1, p, td, th, pre, text": 4.5, "polyline": 3}.items():
        colours = set(page.eval_on_selector_all(selector, COLOURS))
        assert min(contrast(background, colour) for colour in colours) >= least
    shade, text = page.evaluate(
        "s = getComputedStyle(document.body), [s.getPropertyValue('--shade'), s.color]"
    )
    assert contrast(shade, text) >= 4.5
