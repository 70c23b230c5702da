"""One line style for each agent, the same in every figure.

There are more agents than colours, so agents that share one differ in their dashes.
"""

import itertools
from collections.abc import Iterable

from bandit_gym.catalog import declarations
from bandit_gym.report.palette import COLOURS, DASHES, NAMED, LineStyle


def built_in_styles() -> dict[str, LineStyle]:
    """The styles that the agents declare."""
    words = {name: each.style.split() for name, each in declarations().items() if each.style}
    return {name: LineStyle(NAMED[colour], *dashes) for name, (colour, *dashes) in words.items()}


def styles_for(labels: Iterable[str]) -> dict[str, LineStyle]:
    """Built-in agents keep their own style, unless two that race share one.

    Others take what is free, unused colours first.
    """
    labels, built_in = sorted(set(labels)), built_in_styles()
    owners = {built_in[label]: label for label in reversed(labels) if label in built_in}
    styles = {label: style for style, label in owners.items()}
    used = {style.color for style in styles.values()}
    choices = [LineStyle(colour, dashes) for dashes in DASHES for colour in COLOURS]
    free = sorted(
        (style for style in choices if style not in styles.values()),
        key=lambda style: (style.linestyle != "solid", style.color in used),
    )
    others = (label for label in labels if label not in styles)
    return styles | dict(zip(others, itertools.cycle(free)))
