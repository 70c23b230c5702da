"""An agent that is named by its file, and one that an older results folder names by a path."""

from textwrap import dedent

import pytest
from support import ROOT, build, python, race, write

from bandit_gym import InputError
from bandit_gym.race.store.migrations import migrated_manifest

ALWAYS = dedent("""
    class Always:
        def __init__(self, arm=0): self.arm = arm
        def reset(self, problem, rng): pass
        def act(self, observation): return self.arm
        def update(self, *pull): pass
""")


def test_a_file_with_one_agent_needs_no_class_name(tmp_path):
    others = "from bandit_gym.agents import UCB\nclass Helper: pass\nAgain = Always"
    mine = write(tmp_path / "my (first).py", ALWAYS + others)
    assert build(str(mine)).arm == 0
    assert build(f"{mine}(arm=1)").arm == build(f"doubling({mine}(1))").agent.arm == 1
    settings = {"sweep": {"Always.arm": [0, 1]}, "runs": 1, "horizon": 10}
    assert set(race("Bandit-TwoArm-v0", [str(mine)], **settings).summary.best_arm_share) == {0, 1}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (ALWAYS + "class Other(Always): pass", r"Always, Other; name one, as in '.*py:Other'"),
        ("from bandit_gym.agents import UCB", "defines no agent"),
        ("class Half:\n    def act(self, observation): pass", "it lacks reset, update"),
    ],
)
def test_any_other_file_is_refused(tmp_path, source, words):
    with pytest.raises(InputError, match=words):
        build(str(write(tmp_path / "mine.py", source)))


def test_a_files_neighbour_comes_before_the_clones_folder(tmp_path):
    write(tmp_path / "agents.py", ALWAYS.replace("Always", "UCB"))
    mine = write(tmp_path / "mine.py", "from agents import UCB\nclass Mine(UCB): pass")
    script = f"""
        from bandit_gym.race.plan.agent_text import parse_agent
        print(*parse_agent({str(mine)!r}).files)
    """
    assert python(script, cwd=ROOT).split() == ["agents.py", "mine.py"]


@pytest.mark.parametrize(
    ("stored", "current"),
    [
        ("agents:UCB(delta=0.1)", "bandit_gym.agents:UCB(delta=0.1)"),
        ("doubling(agents.moss:MOSS)", "doubling(bandit_gym.agents:MOSS)"),
        ("bandit_gym.agents.kl_ucb:KLUCB", "bandit_gym.agents:KLUCB"),
        ("bandit_gym.agents.stochastic.base:BaSE", "bandit_gym.agents:BaSE"),
        *[
            (own, own)
            for own in ("agents.py:UCB", "agents:Mine", "agents.own:UCB", "my.agents:UCB")
        ],
    ],
)
def test_a_stored_path_of_a_built_in_class_is_brought_up_to_date(stored, current):
    experiment = {"format": 2, "env": "Bandit-TwoArm-v0", "agents": [{"text": stored}]}
    assert migrated_manifest(experiment)["agents"] == [{"text": current}]
