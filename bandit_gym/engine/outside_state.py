"""State that an agent or task keeps outside its instance, and so from one run to the next."""

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from bandit_gym.jit.fingerprint import is_platform
from bandit_gym.jit.snapshot import Snapshot
from bandit_gym.source import is_ours


def library_test(owner: object, *followed: str) -> Callable[[str], bool]:
    """A test of whether a module is a library, and neither the owner's package nor `followed`."""
    packages = (*followed, type(owner).__module__.partition(".")[0])

    def is_library(module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        is_installed = "site-packages" in file or "dist-packages" in file
        return is_platform(module) or (is_installed and module.partition(".")[0] not in packages)

    return is_library


def outside_state(agent: object, task: object = None) -> Snapshot:
    is_library = library_test(agent)
    return Snapshot([agent, task], lambda module: is_ours(module) or is_library(module))


@contextmanager
def outside_state_kept(agent: object, task: object = None) -> Iterator[Snapshot]:
    before = outside_state(agent, task)
    try:
        yield before
    finally:
        before.restore()


class GlobalGenerators:
    """The states of Python's, NumPy's and, once it is loaded, torch's global generators."""

    def __init__(self) -> None:
        self.pythons, self.numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
        self.torchs = torch.get_rng_state() if (torch := sys.modules.get("torch")) else None

    def were_used(self) -> bool:
        now = GlobalGenerators()
        if now.pythons != self.pythons or pickle.dumps(now.numpys) != pickle.dumps(self.numpys):
            return True
        if now.torchs is None:
            return False
        torch = sys.modules["torch"]
        unused = torch.Generator().manual_seed(torch.initial_seed()).get_state()
        return not now.torchs.equal(unused if self.torchs is None else self.torchs)

    def restore(self) -> None:
        random.setstate(self.pythons)
        np.random.set_state(self.numpys)  # noqa: NPY002
        if self.torchs is not None:
            sys.modules["torch"].set_rng_state(self.torchs)

    @staticmethod
    def advance() -> None:
        """Draw from each, so that an agent which seeds them cannot end where they began."""
        random.random(), np.random.random()  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            torch.rand(1)
