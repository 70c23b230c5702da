"""Telling this project's own code from other people's."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = "bandit_gym"
FOLDER = Path(__file__).resolve().parent


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE


def is_our_file(path: str) -> bool:
    return FOLDER in Path(path).resolve().parents


@cache
def source_hash(folder: str = ".") -> str:
    """A hash of our Python files in one folder of the package, or in all."""
    text = "".join(path.read_text("utf-8") for path in sorted((FOLDER / folder).rglob("*.py")))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
