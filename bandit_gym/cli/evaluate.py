"""Estimate what other policies would have earned on a log of decisions."""

import argparse
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.cli.answering import add_inputs, add_outputs, give_answer, settings_of
from bandit_gym.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(
        parser,
        "a row per decision, with its action, reward and propensity",
        "reward=sale, context=device or propensity=uniform; also user=shop, better=lower, clip=10,"
        " model=sklearn.linear_model:Ridge, control=uniform, seed=1",
    )
    parser.add_argument(
        "--policies",
        nargs="+",
        action="extend",
        required=True,
        metavar="POLICY",
        help="uniform, an action, a table's file, a function as policy.py:choose, or an agent",
    )
    add_outputs(parser)


def run(options: argparse.Namespace) -> int:
    from bandit_gym.off_policy.evaluating import evaluate
    from bandit_gym.off_policy.result import FILES

    settings = settings_of(options, policies=policies_of(options.policies))
    if isinstance(context := settings.get("context"), str) and "," in context:
        settings["context"] = context.split(",")
    return give_answer(options, lambda: evaluate(options.file, **settings), FILES)


def policies_of(words: list[str]) -> dict[str, Any]:
    """Each word under its own label. One in braces or brackets gives the actions' chances."""
    for word in words:
        if word.partition("=")[0].isidentifier() and "=" in word:
            raise InputError(f"{word!r} is no policy. Put NAME=VALUE words before --policies")
        if words.count(word) > 1:
            raise InputError(f"--policies has {word!r} twice")
    return {word: literal_or_text(word) if word[0] in "{[" else word for word in words}
