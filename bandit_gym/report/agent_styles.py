"""A line style for each agent of a race, the same in all of its figures."""

import itertools
import math
from collections.abc import Iterable

from bandit_gym.catalog import declarations
from bandit_gym.report.palette import COLOURS, DASHES, NAMED, LineStyle


def built_in_styles() -> dict[str, LineStyle]:
    """The styles that the agents declare."""
    words = {name: each.style.split() for name, each in declarations().items() if each.style}
    return {name: LineStyle(NAMED[colour], *dashes) for name, (colour, *dashes) in words.items()}


def styles_for(labels: Iterable[str]) -> dict[str, LineStyle]:
    """No two agents share a colour while one is free, and after that they differ in their dashes.

    Built-in agents have their own styles. Where two have one colour, a default agent keeps it.
    """
    labels, built_in = sorted(set(labels)), built_in_styles()
    known = [label for label in labels if label in built_in]
    known.sort(key=lambda label: declarations()[label].default or math.inf)
    owners = {built_in[label].color: label for label in reversed(known)}
    styles = {label: built_in[label] for label in owners.values()}
    others = [label for label in labels if label not in built_in]
    others += [label for label in known if label not in styles]
    unused = [colour for colour in COLOURS if colour not in owners]
    for label, colour in zip(others, unused, strict=False):
        styles[label] = built_in.get(label, LineStyle(colour))._replace(color=colour)
    for label in known:
        if label not in styles and built_in[label] not in styles.values():
            styles[label] = built_in[label]
    choices = (LineStyle(colour, dashes) for dashes in DASHES for colour in COLOURS)
    free = [style for style in choices if style not in styles.values()]
    left = [label for label in others if label not in styles]
    return styles | dict(zip(left, itertools.cycle(free)))
