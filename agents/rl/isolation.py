"""Keep a run from changing its process: stable-baselines3 reseeds every global generator."""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

_TORCH_CACHE = "TORCHINDUCTOR_CACHE_DIR"


@contextmanager
def isolated() -> Iterator[None]:
    """Run on one torch thread, then put back the thread count and the global generators."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if _TORCH_CACHE not in os.environ:
            # Torch's first optimiser makes this folder and never uses it: name one that exists.
            os.environ[_TORCH_CACHE] = tempfile.gettempdir()
            undo.callback(os.environ.pop, _TORCH_CACHE, None)

        import torch

        undo.callback(torch.set_rng_state, torch.get_rng_state())
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        yield
