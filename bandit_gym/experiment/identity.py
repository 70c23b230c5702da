"""Telling whether an agent is the one that earlier results came from."""

import sys
import uuid

from bandit_gym.engine.fingerprint import fingerprint, is_platform


def code_hash(agent: object) -> str:
    """A hash of the agent's fields and code, and of the helpers that are not from a library."""
    followed = ("bandit_gym", "agents", type(agent).__module__.partition(".")[0])

    def is_library(module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        is_installed = "site-packages" in file or "dist-packages" in file
        return is_platform(module) or (is_installed and module.partition(".")[0] not in followed)

    try:
        return fingerprint(agent, is_library)
    except RecursionError:
        return uuid.uuid4().hex  # too tangled to recognise again
