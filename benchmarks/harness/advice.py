"""Processor time and peak memory of `bandit-gym advise`, each from the start of a fresh process.

As a script, it writes a table: in another process, since a child's peak starts from its parent's.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

TABLES = {
    "2 arms": ("counts", 2),
    "100 arms": ("counts", 100),
    "1,000 arms": ("counts", 1000),
    "10,000 arms": ("counts", 10_000),
    "1,000 arms with few successes": ("sparse", 1000),
    "a log of 10⁶ rows": ("log", 10**6),
    "a log of 10⁷ rows": ("log", 10**7),
    "10⁶ rows with users and dates": ("dated", 10**6),
    "10⁷ rows with users and dates": ("dated", 10**7),
}
COMMAND = "import sys; from bandit_gym.cli import main; sys.exit(main())"


def write_table(form: str, size: int, path: str) -> None:
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    if form in ("counts", "sparse"):
        pulls = rng.integers(2500, 7500, size) // (50 if form == "sparse" else 1)
        wins = rng.binomial(pulls, rng.uniform(0.03, 0.05, size))
        pd.DataFrame({"arm": range(size), "n": pulls, "wins": wins}).to_csv(path, index=False)
        return
    dated = form == "dated"
    days = [f"2024-03-{day:02}," if dated else "" for day in range(1, 31)]
    pulls = [f"{arm},{int(draw == 0)}\n" for arm in ("old", "new") for draw in range(20)]
    with Path(path).open("w") as file:
        file.write("user_id,date,arm,click\n" if dated else "arm,click\n")
        for row, pull in enumerate(rng.integers(len(pulls), size=size).tolist()):
            user = f"{row}," if dated else ""
            file.write(f"{user}{days[row * len(days) // size]}{pulls[pull]}")


def cost(*words: object) -> tuple[float, float]:
    """Seconds and megabytes."""
    child = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{words} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    from harness.timing import in_turns

    def show(name: str, passes: tuple[tuple[float, float], ...]) -> None:
        print("{:<50}{:8.2f} s{:7,.0f} MB".format(name, *min(passes)), flush=True)

    imports = partial(cost, "-c", "import pandas, scipy.special")
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        advise = partial(cost, "-c", COMMAND, "advise", path)
        for name, (form, size) in TABLES.items():
            cost(__file__, form, size, path)
            if size == 2:
                bare, ours = in_turns(imports, advise)
                show("importing pandas and scipy.special", bare)
            else:
                ours = (advise(),)
            show(f"advise: {name}", ours)


if __name__ == "__main__":
    write_table(sys.argv[1], int(sys.argv[2]), sys.argv[3])
