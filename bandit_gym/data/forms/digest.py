"""A fingerprint of what was read, which does not depend on how the file was saved."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def digest_of(names: Sequence[str], *arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256(json.dumps([names, [array.shape for array in arrays]]).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
