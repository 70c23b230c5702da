import math
import re
import subprocess
import sys

import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict
from support import AB_TABLE, browser_page, race, row_of
from tensorboard.backend.event_processing.data_provider import MultiplexerDataProvider
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.context import RequestContext
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams.api_pb2 import ListSessionGroupsRequest, Status
from tensorboard.plugins.hparams.backend_context import Context
from tensorboard.plugins.hparams.list_session_groups import Handler

from bandit_gym import Problem
from bandit_gym.agents import DQN, ETC, Greedy
from bandit_gym.report.tensorboard_logs import arms_table, write_logs

AGENTS = ["ucb", "etc(m=5)"]


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    out = tmp_path_factory.mktemp("race")
    table = AB_TABLE.assign(variant=["old", "<b>*new*</b> | $5", "bold"])
    for runs in (5, 10):
        settings = {"env_kwargs": {"data": table}, "runs": runs, "compile": False}
        results = race("Bandit-Data-v0", AGENTS, **settings, out=out)
    return results, out / "tensorboard"


@pytest.mark.parametrize("label", AGENTS)
def test_each_point_is_logged_once(logged, label):
    results, folder = logged
    log, row = EventAccumulator(str(folder / label)).Reload(), row_of(results, label)
    regret = log.Scalars("race/cumulative_regret")
    assert [point.step for point in regret] == list(range(1, 1001))
    assert regret[-1].value == pytest.approx(row.cumulative_regret)
    assert log.Scalars("race/mean_reward")[-1].value == pytest.approx(row.total_reward / 1000)


def test_uneven_checkpoints_keep_their_rounds_and_shares(tmp_path):
    settings = {"horizon": 500, "runs": 2, "compile": False, "checkpoints": "log"}
    write_logs(results := race("Bandit-TwoArm-v0", ["ucb"], **settings), tmp_path)
    shares = EventAccumulator(str(tmp_path / "ucb")).Reload().Scalars("race/best_arm_share")
    assert [point.step for point in shares] == list(results.curves["round"])
    assert shares[-1].value == pytest.approx(results.summary["best_arm_share"].item())


def test_pulls_by_arm_are_a_table_and_no_curve(logged):
    results, folder = logged
    log = EventAccumulator(str(folder / "ucb")).Reload()
    assert not [tag for tag in log.Tags()["scalars"] if "pulls" in tag]
    table = log.Tensors("arms")[0].tensor_proto.string_val[0].decode()
    pulls = results.arms.query("agent == 'ucb' and name == 'bold'")["pulls"].item()
    assert f"| 2 | bold | {pulls:.1f} | {pulls / 1000:.1%} |" in table


def test_a_table_of_many_arms_says_what_it_leaves_out():
    table = arms_table(pd.DataFrame({"arm": range(200), "name": "x", "pulls": 1.0}))
    assert table.startswith("The 100 most pulled of 200 arms.")


def trials_in(folder):
    """The rows of the HParams table, from TensorBoard's own backend."""
    logs = EventMultiplexer().AddRunsFromDirectory(str(folder)).Reload()
    context = Context(TBContext(data_provider=MultiplexerDataProvider(logs, str(folder))))
    request = ListSessionGroupsRequest(slice_size=9, allowed_statuses=Status.values())
    return Handler(RequestContext(), context, "", request).run().session_groups


def own_settings(folder, agents):
    race("Bandit-TwoArm-v0", agents, horizon=100, runs=2, compile=False, out=folder)
    trials = (MessageToDict(each)["hparams"] for each in trials_in(folder))
    return {
        trial["agent"]: {name[6:]: each for name, each in trial.items() if "agent." in name}
        for trial in trials
    }


class Mine(Greedy):
    def __init__(self, width=2.0, limit=math.inf, key="secret"):
        super().__init__()
        self.width, self.limit, self.key = width, limit, key


def test_hparams_has_the_agents_own_settings(tmp_path):
    agents = {"by name": "etc(m=5)", "by place": "etc(7)", "object": ETC(m=9), "plain": "etc"}
    agents |= {"nested": "doubling(etc(m=3))", "mine": Mine(width=3)}
    found = own_settings(tmp_path, agents)
    assert [found[label].get("m") for label in agents] == [5, 7, 9, None, None, None]
    assert "etc(m=3)" in found["nested"].values()
    assert found["mine"] == {"width": 3, "limit": "inf"}
    assert "secret" not in (tmp_path / "experiment.json").read_text()


def test_hparams_has_what_a_learner_passes_to_its_library(tmp_path):
    pytest.importorskip("stable_baselines3")
    found = own_settings(tmp_path, {"ppo": "ppo(n_steps=10)", "dqn": "dqn"})
    assert {"preset": "bandit", "n_steps": 10, "gamma": 0}.items() <= found["ppo"].items()
    first_rate = DQN().settings(Problem(n_arms=2, horizon=100))["learning_rate"](1.0)
    assert found["dqn"]["learning_rate_at_start"] == first_rate


def test_hparams_keeps_races_on_other_tables_apart(tmp_path):
    regrets = []
    for place, conversions in (("a", [40, 120, 30]), ("b", [40, 300, 30])):
        table = AB_TABLE.assign(conversions=conversions)
        settings = {"env_kwargs": {"data": table}, "horizon": 9, "runs": 2, "compile": False}
        results = race("Bandit-Data-v0", ["random"], **settings)
        write_logs(results, tmp_path / place / "out" / "tensorboard")
        regrets.append(results.summary["cumulative_regret"].item())
    groups = trials_in(tmp_path)
    shown = [m.value for g in groups for m in g.metric_values if m.name.tag.endswith("regret")]
    assert sorted(shown) == pytest.approx(sorted(regrets))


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
                "hparams": ["Bandit-Data-v0", "agent.m"],
            }.items():
                page.goto("about:blank")
                page.goto(f"{address}#{view}")
                for text in texts:
                    page.get_by_text(text).locator("visible=true").first.wait_for(timeout=60_000)
    finally:
        server.terminate()
        server.communicate()
