"""Files of named arrays, which are read whole or not at all."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from bandit_gym.files import drafted


def write_arrays(arrays: dict[str, Any], path: Path) -> None:
    # This is `np.savez`, which in NumPy 2.0 leaves its archive open if the disk fills.
    with drafted(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values)


def read_arrays(path: Path) -> dict[str, Any] | None:
    """The arrays in a file, or None if it is missing, fails its checksums or holds a pickle."""
    try:
        with path.open("rb") as file, NpzFile(file, allow_pickle=False) as packed:
            # NumPy alone would trust a damaged header, and stop short of the checksum.
            is_whole = packed.zip and packed.zip.testzip() is None
            return {name: np.asarray(packed[name]) for name in packed} if is_whole else None
    except MemoryError:
        raise
    except Exception:  # each decompressor that a stray bit can select has its own error
        return None
