import re
import subprocess
import sys

import pytest
from support import AB_TABLE, browser_page, race, row_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

AGENTS = ["ucb", "etc(m=5)"]


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    out = tmp_path_factory.mktemp("race")
    table = AB_TABLE.assign(variant=["old", "<b>*new*</b> | $5", "bold"])
    for runs in (5, 10):
        results = race("Bandit-Data-v0", AGENTS, env_kwargs={"data": table}, runs=runs, out=out)
    return results, out / "tensorboard"


@pytest.mark.parametrize("label", AGENTS)
def test_each_point_is_logged_once(logged, label):
    results, folder = logged
    log, row = EventAccumulator(str(folder / label)).Reload(), row_of(results, label)
    regret = log.Scalars("race/cumulative_regret")
    assert [point.step for point in regret] == list(range(1, 1001))
    assert regret[-1].value == pytest.approx(row.cumulative_regret)
    assert log.Scalars("race/mean_reward")[-1].value == pytest.approx(row.total_reward / 1000)
    assert sum(point.value for point in log.Scalars("race/pulls_by_arm")) == pytest.approx(1000)


def test_a_real_server_shows_all_agents_in_a_browser(logged):
    words = ["-m", "tensorboard.main", "--logdir", logged[1], "--host=127.0.0.1", "--port=0"]
    server = subprocess.Popen(
        [sys.executable, *words, "--load_fast=false"], stderr=subprocess.PIPE, text=True
    )
    try:
        address = next(
            found[0] for line in server.stderr if (found := re.search(r"http://127\S+", line))
        )
        with browser_page() as page:
            for view, texts in {
                "timeseries": [*AGENTS, "cumulative_regret", "best_arm_share"],
                "text": ["<b>*new*</b> | $5"],
                "hparams": ["Bandit-Data-v0"],
            }.items():
                page.goto("about:blank")
                page.goto(f"{address}#{view}")
                for text in texts:
                    page.get_by_text(text).locator("visible=true").first.wait_for(timeout=60_000)
    finally:
        server.terminate()
        server.communicate()
