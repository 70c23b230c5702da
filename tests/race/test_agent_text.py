import pytest
from support import build, write

from bandit_gym import AgentError, InputError
from bandit_gym.agents import ETC, UCB

MINE = """
    from __future__ import annotations
    from dataclasses import dataclass

    @dataclass
    class Mine:
        c: object = 1
        def reset(self, problem, rng): ...
        def act(self, observation): return 0
        def update(self, observation, action, reward, next_observation): ...
"""


def test_agents_nest_and_take_literals():
    agent = build(" doubling(etc(m=1e2), schedule = 'squaring',) ")
    assert (type(agent.agent), agent.agent.given_m, agent.schedule) == (ETC, 100, "squaring")
    assert type(build("doubling(agent=bandit_gym.agents:UCB)").agent) is UCB


def test_a_file_may_lie_in_any_folder(tmp_path):
    (folder := tmp_path / "my (old) agents").mkdir()
    path = write(folder / "random.py", MINE)
    assert build(f"{path}:Mine(c=['a,b)', (1, 2)])").c == ["a,b)", (1, 2)]
    assert build(f"doubling({path}:Mine(2))").agent.c == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tompson", "unknown agent 'tompson'; did you mean 'thompson'"),
        ("UCB", "did you mean 'ucb'"),
        ("ucb(detla=0.1)", "did you mean 'delta'"),
        ("greedy(c=1)", "takes no arguments"),
        ("ucb(1, 2, 3)", "too many"),
        ("etc(m=5", "cannot read"),
        ("etc(m=5, m=6)", "twice"),
        ("doubling", "missing"),
        ("doubling(mos)", "did you mean 'moss'"),
        ("doubling(moss, schedule=squaring)", "needs quotes"),
        ("etc(m=__import__('os').getpid())", "neither a Python literal"),
        ("pathlib:Path('x')", "not an agent"),
        ("bandit_gym.agents:Tompson", "did you mean 'Thompson'"),
        ("absent.py:Mine", "no file 'absent.py'"),
        ("absent:Mine", "no module 'absent'"),
        ("mine.py", "there is no file"),
    ],
)
def test_a_bad_text_gets_a_clear_message(text, message):
    with pytest.raises(InputError, match=message):
        build(text)


def test_a_file_that_fails_to_load_shows_its_traceback(tmp_path):
    path = write(tmp_path / "mine.py", "1 / 0")
    with pytest.raises(AgentError, match=r'(?s)mine.py", line 1.*ZeroDivisionError'):
        build(f"{path}:Mine")
