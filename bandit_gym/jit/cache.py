"""Compiled loops on disk, one file each. A file that is damaged or cannot be written is a miss."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from bandit_gym.files import write_whole

CHECKSUM_BYTES = 32


def folder() -> Path:
    return Path(os.environ.get("BANDIT_GYM_CACHE") or platformdirs.user_cache_dir("bandit-gym"))


def checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def read(key: str) -> bytes | None:
    """The code stored under a key, if it is there and whole."""
    with suppress(OSError):
        stored = (folder() / key).read_bytes()
        code = stored[CHECKSUM_BYTES:]
        if stored[:CHECKSUM_BYTES] == checksum(key, code):
            return code
    return None


def write(key: str, code: bytes) -> None:
    """Store code under a key, if the disk allows."""
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        write_whole(folder() / key, checksum(key, code) + code)
