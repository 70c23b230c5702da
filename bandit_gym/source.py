"""Telling this project's own code from other people's."""

import hashlib
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("bandit_gym", "agents")


def is_ours(module: str) -> bool:
    """Whether a loaded module is this project's. A user's package may be named `agents` too."""
    top = module.partition(".")[0]
    return top in PACKAGES and is_installed_here(getattr(sys.modules.get(top), "__file__", None))


@cache
def is_installed_here(package_file: str | None) -> bool:
    return package_file is not None and Path(package_file).resolve().parent.parent == ROOT


@cache
def source_hash(*folders: str) -> str:
    """A hash of our Python files in these folders, or in all."""
    files = sorted(path for each in folders or PACKAGES for path in ROOT.glob(f"{each}/**/*.py"))
    text = "".join(path.read_text("utf-8") for path in files)
    return hashlib.sha256(text.encode()).hexdigest()[:12]
