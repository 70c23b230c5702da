import shlex

import pandas as pd
from support import browser_page, race

import bandit_gym

NAMES = ["</script>", "[/bold]", "$5 off_$", "=1+1", "../x", "<img src=x onerror=alert(1)>"]


def test_the_page_works_offline_with_many_arms_and_awkward_names(tmp_path):
    arms = [*NAMES, *(f"caption {number}" for number in range(3654))]
    table = pd.DataFrame({"arm": arms, "trials": 50, "successes": [50] + [0] * 3659})
    labels = [*NAMES, *(f"agent {number}" for number in range(14))]
    settings = {"env_kwargs": {"data": table}, "horizon": 50, "runs": 3, "compile": False}
    results = race("Bandit-Data-v0", dict.fromkeys(labels, "random"), **settings, out=tmp_path)
    assert "&lt;/script&gt;" in results._repr_html_()
    with browser_page() as page:
        events = []
        for kind in ("pageerror", "dialog", "request"):
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(address := (tmp_path / "report.html").as_uri())
        assert page.locator("#ranking label").all_inner_texts() == labels
        assert page.locator("#curves polyline").count() == 20
        assert page.locator("#arms tr").count() == 31
        page.locator("#ranking input").first.uncheck()
        assert page.locator("#curves polyline").count() == 19
        linear = page.locator("#curves polyline").first.get_attribute("points")
        page.check("#log-y")
        assert page.locator("#curves polyline").first.get_attribute("points") != linear
        for name in NAMES:
            page.fill("#find", name)
            assert page.locator("#arms td").first.inner_text() == name
        assert "NaN" not in page.inner_html("#curves")
        assert events == [address]


def test_the_pages_command_plays_the_same_sweep(command, tmp_path):
    words = (
        "--agents etc --env-kwargs sigma=2 --sweep etc.m=[1,3] horizon=[10,20] --runs 4 --seed 5"
    )
    command("train", *words.split(), "--no-compile", "--out", "first")
    (tmp_path / "first" / "report.html").unlink()
    assert "On fresh seeds" in command("report", "first")[1]
    with browser_page() as page:
        page.goto((tmp_path / "first" / "report.html").as_uri())
        page.select_option("#task", index=1)
        assert "20 pulls" in page.inner_text("h1")
        again = shlex.split(page.inner_text("#command"))
    command(*again[1:], "--jobs", 1, "--out", "second")
    pd.testing.assert_frame_equal(bandit_gym.load("first").runs, bandit_gym.load("second").runs)
