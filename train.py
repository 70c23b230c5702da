"""Race bandit agents against RL learners. See `python train.py --help`."""

import sys

from bandit_gym.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
