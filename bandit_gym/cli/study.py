"""Run a classic result as an experiment, and say whether each of its claims holds."""

import argparse

from bandit_gym.arguments import whole
from bandit_gym.cli import options as shared
from bandit_gym.engine.seeds import MAX_SEED
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.studies import STUDIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"all, or one of {', '.join(STUDIES)}")
    shared.add_flags(parser, "seed", "jobs", out=shared.OUT_HELP)


def run(options: argparse.Namespace) -> int:
    if options.name != "all" and options.name not in STUDIES:
        hint = did_you_mean(options.name, STUDIES)
        raise InputError(f"unknown study {options.name!r}{hint} See bandit-gym study --help")
    from rich.console import Console

    from bandit_gym.race.execute.executors import local_executor
    from bandit_gym.studies.study import MissingLibrary, Study
    from bandit_gym.studies.verdicts import Verdicts, line_for

    seed = whole("seed", options.seed, least=0, most=MAX_SEED)
    executor = local_executor(options.jobs)
    verdicts = Verdicts(shared.out_folder(options.out, f"study-{options.name}"))
    console, held = Console(soft_wrap=True, markup=False, highlight=False), []
    with executor:
        for name in STUDIES if options.name == "all" else [options.name]:
            console.print(name, style="bold")
            try:
                with console.status("playing"):
                    study = Study(name, seed, executor)
                    claims = list(study.run())
                    verdicts.add(name, claims, study.chart)
            except MissingLibrary as error:
                if options.name != "all":
                    raise
                console.print(f"  skipped: {error}")
                continue
            console.print(*map(line_for, claims), sep="\n")
            held += [claim.holds for claim in claims]
    console.print(f"\n{sum(held)} of {len(held)} claims hold. Figures: {verdicts.folder}")
    return 0 if all(held) else 1
