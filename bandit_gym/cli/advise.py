"""Say what an A/B test shows so far, and where tomorrow's traffic should go."""

import argparse
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.cli.answering import add_inputs, add_outputs, give_answer, settings_of
from bandit_gym.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(
        parser,
        "the test's results, as a table; - is standard input",
        "reward=retention_7 or empty=0; also better=lower, user=shop, control=old or alpha=0.01",
    )
    parser.add_argument(
        "--plan",
        nargs="+",
        metavar="SHARE",
        help="check the split against the planned one, as in 50 50 or old=90 new=10",
    )
    parser.add_argument(
        "--floor",
        type=float,
        metavar="SHARE",
        help="the least share of an arm tomorrow, as in 0.05 (default: a tenth of an even share)",
    )
    add_outputs(parser)


def run(options: argparse.Namespace) -> int:
    from bandit_gym.advice.advising import advise
    from bandit_gym.advice.result import FILES

    settings = settings_of(
        options, plan=options.plan and plan_of(options.plan), floor=options.floor
    )
    return give_answer(options, lambda: advise(options.file, **settings), FILES)


def plan_of(words: list[str]) -> Any:
    """Shares in order or by name, or one list or dict."""
    if len(words) == 1 and isinstance(whole := literal_or_text(words[0]), list | tuple | dict):
        return whole
    names, marks, texts = zip(*(word.rpartition("=") for word in words), strict=True)
    shares = [literal_or_text(text.removesuffix("%")) for text in texts]
    if not any(marks) and not any(isinstance(share, str) for share in shares):
        return shares
    if all(marks) and len(set(names)) == len(names) and str not in map(type, shares):
        return dict(zip(names, shares, strict=True))
    raise InputError(
        "--plan takes one share for each arm, as in 50 50 or old=90 new=10; got "
        f"{' '.join(words)!r}. Put other NAME=VALUE words before it"
    )
