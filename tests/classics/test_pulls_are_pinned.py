"""For a seed, an agent pulls the same arms in every release. Run this file to print today's.

A line of the list changes only with a corrected result, which the changelog then names.
"""

import hashlib
import json
from pathlib import Path

import pytest
from support import AGENT_TEXTS, ENV_IDS, arguments_for, race

from bandit_gym import CannotPlay

PINNED = Path(__file__).with_name("pinned_pulls.json")
HORIZONS = {"bayes-optimal": 12, "gittins": 40, "thompson": 200}

pytestmark = pytest.mark.filterwarnings("ignore::agents.UnfamiliarTaskWarning")


def digests(env_id):
    found = {}
    for text in AGENT_TEXTS:
        settings = {"env_kwargs": arguments_for(env_id), "horizon": HORIZONS.get(text, 120)}
        try:
            results = race(env_id, [text], runs=2, seed=3, record=True, compile=False, **settings)
        except CannotPlay:
            continue
        pulls = results.actions[text].round(6).astype(float)
        found[text.partition("(")[0]] = hashlib.sha256(pulls.tobytes()).hexdigest()[:8]
    return found


@pytest.mark.parametrize("env_id", json.loads(PINNED.read_text()))
def test_every_released_agent_pulls_as_it_did(env_id):
    pinned, found = json.loads(PINNED.read_text())[env_id], digests(env_id)
    assert {name: found.get(name) for name in pinned} == pinned


if __name__ == "__main__":
    print(json.dumps({env_id: digests(env_id) for env_id in ENV_IDS}, indent=1))
