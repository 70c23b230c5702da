"""Look for the usual faults in an agent, and say how to mend each."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help='as in "my_agent.py:Mine(c=2)"')
    parser.add_argument(
        "--no-compile",
        dest="compile",
        action="store_false",
        help="leave out the trial of @compiled, which takes most of the time",
    )


def run(options: argparse.Namespace) -> int:
    from bandit_gym.checkup.examination import examine

    checkup = examine(options.agent, options.compile)
    print(checkup)
    return 0 if checkup else 1
