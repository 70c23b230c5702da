"""What `advise` and `evaluate` share: settings as words, and an answer as words, JSON or files."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bandit_gym.cli.figure import add_figure, write_figure
from bandit_gym.cli.options import assignments
from bandit_gym.errors import DataWarning, InputError


def add_inputs(parser: argparse.ArgumentParser, file: str, settings: str) -> None:
    parser.add_argument("file", metavar="FILE", help=file)
    about = f"how to read it, as in {settings}"
    parser.add_argument("settings", nargs="*", default=[], metavar="NAME=VALUE", help=about)


def add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a folder for the tables, the JSON and a picture"
    )
    add_figure(parser, "the picture")
    parser.add_argument("--json", action="store_true", help="print JSON in place of words")


def settings_of(options: argparse.Namespace, **flags: object) -> dict[str, Any]:
    """The NAME=VALUE words, and those of the flags that were given."""
    settings = assignments(options.command, options.settings)
    for name, _, text in (word.partition("=") for word in options.settings):
        if name.strip() == "control" and not isinstance(settings["control"], str):
            settings["control"] = text  # 1.10 is a name, and not the number 1.1
    if "data" in settings:
        raise InputError("the table is given twice, as FILE and by data=")
    for name, value in flags.items():
        if value is not None and settings.setdefault(name, value) is not value:
            raise InputError(f"{name} is given twice, by --{name} and by {name}=")
    return settings


def give_answer(options: argparse.Namespace, ask: Callable[[], Any], files: Sequence[str]) -> int:
    from bandit_gym.report.answer_files import unused_folder

    folder = options.out and unused_folder(options.out, files)
    with warnings.catch_warnings():
        if not options.json:
            warnings.simplefilter("ignore", DataWarning)  # the words hold them
        answer = ask()
    if folder:
        answer.save(folder)
    if options.figure:
        write_figure(answer, options.figure)
    print(answer.to_json() if options.json else answer)
    if folder:
        print(f"\nTables and picture: {folder}", file=sys.stderr if options.json else sys.stdout)
    return 0
