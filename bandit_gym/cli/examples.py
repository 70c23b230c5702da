"""Write the manual's example files to a folder. A file that is there already is left as it is."""

import argparse
import os
from pathlib import Path

from bandit_gym.errors import InputError
from bandit_gym.files import folder_path, write_whole
from bandit_gym.source import FOLDER

INSTALLED = FOLDER.with_name("bandit_gym_examples")
"""Beside the package, whose source must hash alike in a wheel and in a clone."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the manual's commands expect: examples")


def run(options: argparse.Namespace) -> int:
    source = INSTALLED if INSTALLED.is_dir() else FOLDER.with_name("examples")
    folder, names = folder_path("DIR", options.folder), files_in(source)
    if not names:
        raise InputError(f"this copy of bandit-gym lacks {INSTALLED}; install it again")
    for parent in (each for name in names for each in (folder / name).parents):
        if os.path.lexists(parent) and not parent.is_dir():
            raise InputError(f"{parent} is a file, not a folder; choose another folder")
    new = [name for name in names if not os.path.lexists(folder / name)]
    for name in names:
        if name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, (source / name).read_bytes())
        print(f"{'Wrote' if name in new else 'Kept your'} {folder / name}")
    return 0


def files_in(source: Path) -> list[Path]:
    """Without hidden files and Python's caches."""
    names = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    return [name for name in names if not any(p.startswith((".", "__")) for p in name.parts)]
