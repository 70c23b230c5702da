"""How long a log of pulls takes to load, as a multiple of `pandas.read_csv` on the same file.

Run as `python benchmarks/load_table.py [rows]`. The two take turns, and each time is the least
processor time of five.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_gym.data import read_arms

REPEATS = 5


def logs(rows: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    arms = rng.integers(4, size=rows)
    names = np.array(["control", "red button", "free delivery", "new headline"])[arms]
    clicks = (rng.random(rows) < 0.05).astype(int)
    times = np.datetime64("2024-01-01T00:00:00") + np.arange(rows)
    users = rng.permutation(rows)
    return {
        "numbered arms, clicks": pd.DataFrame({"arm": arms, "reward": clicks}),
        "named arms, clicks": pd.DataFrame({"arm": names, "reward": clicks}),
        "rewards all different": pd.DataFrame({"arm": names, "reward": rng.normal(size=rows)}),
        "with user ids and times": pd.DataFrame(
            {"user": users, "arm": names, "reward": clicks, "time": times}
        ),
    }


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(rows: int) -> None:
    print(f"{'log':<26}{'read_csv':>10}{'read_arms':>11}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for name, log in logs(rows).items():
            log.to_csv(path, index=False)
            turns = [(seconds(pd.read_csv, path), seconds(read_arms, path)) for _ in range(REPEATS)]
            theirs, ours = np.min(turns, axis=0)
            print(f"{name:<26}{theirs:>9.3f}s{ours:>10.3f}s{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
