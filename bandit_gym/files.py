"""Writing a file so that no reader, and no crash, ever finds half of it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bandit_gym.errors import InputError

DRAFTS = f".{'[0-9a-f]' * 16}.partial"
"""The pattern of the files that `drafted` leaves if its process is killed."""
ADVICE = {
    errno.ENOSPC: "the disk is full; free some space",
    errno.EDQUOT: "your quota on the disk is full; free some space",
    errno.EFBIG: "the file is larger than allowed; raise ulimit -f, or use another disk",
    errno.EROFS: "the disk is read-only; use a folder on another",
    errno.EACCES: "permission denied; change the permissions, or use another folder",
    errno.ENOTDIR: "a part of that path is a file; use another folder",
}


@contextmanager
def drafted(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` in one step once it is whole."""
    # Without the file's own name in it, since TensorBoard reads anything that looks like a log.
    draft = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def folder_path(name: str, value: object) -> Path:
    """An empty text would mean the current folder."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value).strip():
        raise InputError(f"{name} must be the name of a folder; got {value!r}")
    return Path(value).expanduser()


def write_whole(path: Path, content: bytes) -> None:
    with drafted(path) as file:
        file.write(content)


def explained(error: OSError) -> str:
    """The file, the cause and the next step, in words."""
    cause = ADVICE.get(error.errno or 0, error.strerror or str(error))
    return f"{error.filename}: {cause}" if error.filename else cause
