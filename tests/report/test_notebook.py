"""Results, advice and evaluations in Jupyter, and the answers' pictures as files."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from support import AB_TABLE, race

import bandit_gym

NAME = "<b>$x^$ & y"
TEST = AB_TABLE.replace({"bold": NAME})
LOG = pd.DataFrame({"action": [NAME, "b"] * 100, "reward": np.arange(200) % 3 // 2})
LOG["propensity"] = 0.5
MAKERS = {
    "race": lambda: race("Bandit-TwoArm-v0", {NAME: "ucb"}, horizon=9, runs=3, compile=False),
    "advice": lambda: bandit_gym.advise(TEST),
    "evaluation": lambda: bandit_gym.evaluate(LOG, {NAME: "uniform"}),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_notebook_gets_a_table_and_a_picture_and_names_stay_text(kind):
    open_before, html = pyplot.get_fignums(), MAKERS[kind]()._repr_html_()
    page = ElementTree.fromstring(html.replace("<br>", "<br/>").replace("></div>", "/></div>"))
    assert NAME in [cell.text for cell in page.iter("td")]
    assert "mathjax_ignore" in page.get("class")
    picture = base64.b64decode(page.find("img").get("src").partition(",")[2])
    assert pyplot.imread(io.BytesIO(picture)).std() > 0.01
    assert pyplot.get_fignums() == open_before  # or the notebook would show it twice


def test_a_notebook_shows_the_doubts_of_an_answer():
    with pytest.warns(bandit_gym.DataWarning):
        advice = bandit_gym.advise(TEST, plan=[1, 1, 1])
    assert "Doubt: " in advice._repr_html_()


@pytest.mark.parametrize(
    ("table", "words"), [(TEST, ["advise"]), (LOG, ["evaluate", "--policies", NAME])]
)
def test_an_answers_picture_is_written_with_real_text(command, table, words):
    table.to_csv("table.csv", index=False)
    for file in ("new/picture.svg", "picture.pdf"):
        assert command(words[0], "table.csv", *words[1:], "--figure", file)[0] == 0
    assert NAME in "".join(ElementTree.parse("new/picture.svg").getroot().itertext())
    content = Path("picture.pdf").read_bytes()
    assert (b"/FontFile2" in content, b"/Type3" in content) == (True, False)
    status, _, errors = command(words[0], "table.csv", *words[1:], "--figure", "table.csv")
    assert (status, "must end in .pdf, .svg or .png" in errors) == (2, True)
