"""Fits docstrings, which are plain text for `help` and `bandit-gym list`, to the API reference."""

import inspect
import re
from typing import Any

import griffe

import bandit_gym

CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|([*|\[<])")
ENV_HEADING = re.compile(r"\n(?=(?:Actions|Observations|Rewards|End|Info): )")
MADE_BY_US = {"Advice", "Checkup", "Design", "Evaluation", "Finding", "Results", "Tables"}
"""Their constructors are not public."""


def as_markdown(paragraph: str) -> str:
    """A formula on lines of its own becomes a block, and elsewhere `*` means times."""
    if re.search(" [=∝] ", paragraph) and not paragraph.endswith((".", ":")):
        return f"```text\n{paragraph}\n```"
    escaped = CODE_OR_MARKUP.sub(lambda match: match[1] or f"&#{ord(match[2])};", paragraph)
    return ENV_HEADING.sub("\n\n", escaped)


class PlainDocstrings(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.is_module:
            obj.docstring = None  # each page has its own opening
        elif obj.docstring:
            obj.docstring.value = "\n\n".join(map(as_markdown, obj.docstring.value.split("\n\n")))

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """`compare` gets its parameters and their descriptions only when it is imported."""
        compare, settings = pkg["api.compare"], pkg["settings.Settings"]
        compare.parameters = griffe.Parameters()
        for name, each in inspect.signature(bandit_gym.compare).parameters.items():
            kind = griffe.ParameterKind[each.kind.name.lower()]
            default = None if each.default is each.empty else repr(each.default)
            annotation = settings[name].annotation
            compare.parameters.add(
                griffe.Parameter(name, annotation=annotation, kind=kind, default=default)
            )
        compare.docstring.value = inspect.getdoc(bandit_gym.compare)
        self.on_instance(obj=compare)

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        """Show an agent's name, and only the members that a user may count on."""
        for decorator in cls.decorators:
            if declared := re.match(r"register\('(.+?)'", str(decorator.value)):
                cls.labels.add(declared[1])
        for name, member in list(cls.members.items()):
            if not is_shown(member, cls):
                del cls.members[name]
            elif member.is_attribute:
                member.labels.clear()
        cls.labels.discard("dataclass")


def is_shown(member: griffe.Object | griffe.Alias, cls: griffe.Class) -> bool:
    if member.name == "__init__":
        return cls.name not in MADE_BY_US
    if member.is_alias or member.name.startswith("_") or cls.path.startswith("bandit_gym.agents."):
        return False
    is_field = "dataclass" in cls.labels and member.is_attribute and "property" not in member.labels
    # The properties that `Results` inherits serve our own reports.
    return is_field or (member.has_docstring and cls.name != "Tables")
