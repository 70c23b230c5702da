"""Decisions per CPU second through `compare`, set-up included, beside a C loop in the same run."""

import subprocess
import tempfile
import time
from pathlib import Path

import bandit_gym

RUNS, HORIZON, PASSES = 1000, 10_000, 3


def c_rate(program: Path, agent: str) -> float:
    words = [str(program), agent, str(RUNS), str(HORIZON)]
    return float(subprocess.run(words, capture_output=True, check=True).stdout.split()[0])


def our_rate(agent: str) -> float:
    began = time.process_time()
    bandit_gym.compare("Bandit-Bernoulli-v0", [agent], runs=RUNS, jobs=1, progress=False)
    return RUNS * HORIZON / (time.process_time() - began)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "loop")
        source = Path(__file__).with_name("loop.c")
        subprocess.run(["cc", "-O2", "-fno-math-errno", source, "-o", program, "-lm"], check=True)
        for agent in ("ucb", "ucb1"):
            passes = [(our_rate(agent), c_rate(program, agent)) for _ in range(PASSES + 1)][1:]
            ours, theirs = map(max, zip(*passes, strict=True))
            print(
                f"{agent:5} {ours / 1e6:5.1f} M/s, C {theirs / 1e6:5.1f} M/s: {ours / theirs:.2f}"
            )


if __name__ == "__main__":
    main()
