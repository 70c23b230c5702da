"""Say what an A/B test shows so far, and where tomorrow's traffic should go."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from bandit_gym.arguments import literal_or_text
from bandit_gym.cli.options import assignments
from bandit_gym.errors import DataWarning, InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the test's results, as CSV, TSV or xlsx")
    parser.add_argument(
        "settings",
        nargs="*",
        default=[],
        metavar="NAME=VALUE",
        help="how to read it, as in reward=retention_7 or empty=0; also control=old, alpha=0.01",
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
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a folder for the tables, the JSON and a picture"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of words")


def run(options: argparse.Namespace) -> int:
    from bandit_gym.advice.advising import advise
    from bandit_gym.advice.result import unused_folder

    settings = assignments("advise", options.settings)
    for name, _, text in (word.partition("=") for word in options.settings):
        if name.strip() == "control" and not isinstance(settings["control"], str):
            settings["control"] = text  # 1.10 is a name, and not the number 1.1
    if "data" in settings:
        raise InputError("the table is given twice, as FILE and by data=")
    plan = options.plan and plan_of(options.plan)
    for name, value in {"plan": plan, "floor": options.floor}.items():
        if value is not None and settings.setdefault(name, value) is not value:
            raise InputError(f"{name} is given twice, by --{name} and by {name}=")
    folder = options.out and unused_folder(options.out)
    with warnings.catch_warnings():
        if not options.json:
            warnings.simplefilter("ignore", DataWarning)  # the words hold them
        advice = advise(options.file, **settings)
    if folder:
        advice.save(folder)
    print(advice.to_json() if options.json else advice)
    if folder:
        print(f"\nTables and picture: {folder}", file=sys.stderr if options.json else sys.stdout)
    return 0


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
