"""Options that several commands share."""

import argparse
import itertools
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.errors import InputError


def count(text: str) -> int:
    """A whole number, as in 10000, 10_000 or 1e4."""
    try:
        return int(text)
    except ValueError:
        if not float(text).is_integer():
            raise
        return int(float(text))


def add_env(parser: argparse.ArgumentParser, default: str, example: str) -> None:
    parser.add_argument("--env", metavar="ID", help=f"the task (default: {default})")
    parser.add_argument(
        "--env-kwargs",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help=f"the env's arguments, as in {example}",
    )
    parser.add_argument(
        "--horizon", type=count, metavar="N", help="pulls in a run (default: the env's)"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="decides all that is random (default: 0)"
    )


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="worker processes (default: one a core)"
    )


def add_out(parser: argparse.ArgumentParser, use: str = "write to") -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help=f"the folder to {use} (default: a new one under runs/)",
    )


def assignments(option: str, words: Iterable[str]) -> dict[str, Any]:
    """NAME=VALUE words as a dict. A value that is no Python literal is a string."""
    values = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not name or not equals:
            raise InputError(
                f"{option} takes NAME=VALUE, not {word!r}; put quotes around one that has spaces"
            )
        if name in values:
            raise InputError(f"{option} sets {name} twice")
        values[name] = literal_or_text(value or word.partition("=")[2])
    return values


def out_folder(given: Path | None, subject: str) -> Path:
    """The folder that the user named, or the name of a new one."""
    if given is not None:
        return given.expanduser()
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{subject}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path("runs", name)).exists())
