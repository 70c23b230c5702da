"""The `bandit-gym` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import io
import itertools
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from bandit_gym.cli import (
    advise,
    check,
    evaluate,
    examples,
    listing,
    meta_train,
    report,
    score,
    study,
    train,
)
from bandit_gym.cli.interrupts import no_interrupt_lost
from bandit_gym.errors import AgentError, InputError, did_you_mean, no_exit
from bandit_gym.files import explained

COMMANDS = {
    "train": train,
    "advise": advise,
    "evaluate": evaluate,
    "list": listing,
    "study": study,
    "check": check,
    "score": score,
    "meta-train": meta_train,
    "report": report,
    "examples": examples,
}
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names may not fit the locale
    try:
        with no_interrupt_lost(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain("warning", message)
            options = parse(argv)
            with no_exit():
                status: int = COMMANDS[options.command].run(options)
            return status
    except InputError as error:
        complain("error", error)
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has left
        return FAILED
    except OSError as error:
        complain("error", explained(error))
        return FAILED
    except MemoryError:
        complain("error", "the memory ran out; use fewer runs, arms or settings, or fewer --jobs")
        return FAILED
    except AgentError as error:
        complain("error", error)
        return FAILED
    except KeyboardInterrupt:
        atexit.register(gc.freeze)  # collecting the compiler's objects would delay the exit
        return INTERRUPTED


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(prog="bandit-gym", description="A laboratory for bandit algorithms.")
    parser.add_argument("--version", action="version", version=version("bandit-gym"))
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        about = module.__doc__
        module.add_arguments(
            commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        )
    words = list(sys.argv[1:] if argv is None else argv)
    options, unknown = parser.parse_known_args(words)
    for word in unknown:
        if "settings" in options and not word.startswith("-"):
            options.settings.append(word)  # argparse takes no more of them after a flag
            continue
        command = commands.choices[options.command]
        hint = did_you_mean(word.partition("=")[0], command._option_string_actions)
        raise InputError(f"unknown argument {word!r}{hint} See {command.prog} --help")
    for option, word in itertools.pairwise([*words, "the end"]):
        # A shell variable that is not set gives one, and it must not pass for the default.
        is_empty = not word.strip() or re.fullmatch("--[a-z-]+=", option)
        if is_empty and not option.startswith("--cluster"):  # that has advice of its own
            raise InputError(f"the value after {option} is empty; give one, or leave it out")
    options.words = words
    return options


def complain(kind: str, message: object) -> None:
    print(f"{kind}: {message}", file=sys.stderr)
