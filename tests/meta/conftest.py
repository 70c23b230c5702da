import shutil
from pathlib import Path

import pytest


@pytest.fixture
def saved(tmp_path):
    """A copy of a policy in format 1, which `meta-train --seed 0` made with its defaults."""
    return shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "saved")
