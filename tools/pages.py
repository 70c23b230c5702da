"""A Markdown extension that fills in the pages whose text is kept elsewhere."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor

from bandit_gym.cli import COMMANDS


def changelog() -> list[str]:
    text = (Path(__file__).parents[1] / "CHANGELOG.md").read_text("utf-8")
    return text.replace("](docs/", "](").splitlines()


def commands() -> Iterator[str]:
    """The help of each command, with a heading for each argument, which search ranks first."""
    for name, module in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        module.add_arguments(parser)
        yield from [f"## {name}", "", as_text(module.__doc__), ""]
        for action in parser._actions:
            value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
            more = "…" if action.nargs in ("+", "*") else ""
            usage = " ".join(filter(None, [*action.option_strings, value, more]))
            anchor = f"{name}-{(action.option_strings or [action.dest])[0].lstrip('-')}"
            yield from [f"### `{usage}` {{#{anchor}}}", "", as_text(action.help), ""]


def as_text(words: str | None) -> str:
    """Help is plain text, so nothing in it may pass for markup."""
    return "".join(f"&#{ord(each)};" if each in "$*_|[<`" else each for each in words or "")


class Pages(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        sources = {"<!-- changelog -->": changelog, "<!-- commands -->": commands}
        return [new for line in lines for new in (sources[line]() if line in sources else [line])]


class PagesExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(Pages(md), "pages", priority=40)  # before all other reading
