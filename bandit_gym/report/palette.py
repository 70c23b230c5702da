"""One look for each agent, the same in every figure.

The colours are Okabe and Ito's and Paul Tol's, chosen for colour-blind readers. There are more
agents than such colours, so agents that share one differ in their dashes.
"""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

BLUE, SKY, GREEN, ORANGE, RED = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00"
PINK, INDIGO, WINE, OLIVE, GREY, BLACK = (
    "#CC79A7",
    "#332288",
    "#882255",
    "#999933",
    "#888888",
    "#000000",
)
COLOURS = (BLACK, BLUE, RED, GREEN, ORANGE, PINK, SKY, INDIGO, WINE, OLIVE)
DASHES = ("solid", "dashed", "dashdot", "dotted")


class Look(NamedTuple):
    color: str
    linestyle: str = "solid"


LOOKS = {
    "ucb": Look(BLUE),
    "ucb1": Look(SKY),
    "anytime-ucb": Look(INDIGO, "dashdot"),
    "moss": Look(OLIVE),
    "ada-ucb": Look(INDIGO),
    "kl-ucb": Look(BLUE, "dashdot"),
    "etc": Look(ORANGE),
    "ae": Look(PINK),
    "elimination": Look(WINE),
    "thompson": Look(GREEN),
    "gittins": Look(BLACK, "dashdot"),
    "bayes-optimal": Look(BLACK, "dotted"),
    "horizon-ucb": Look(BLUE, "dashed"),
    "exp3": Look(ORANGE, "dashdot"),
    "random": Look(GREY, "dotted"),
    "greedy": Look(GREY),
    "epsilon-greedy": Look(GREY, "dashdot"),
    "linucb": Look(RED),
    "lin-thompson": Look(GREEN, "dashdot"),
    "lin-elimination": Look(WINE, "dashdot"),
    "hedge": Look(RED, "dashdot"),
    "ftl": Look(SKY, "dashdot"),
    "lazy-ftl": Look(OLIVE, "dashdot"),
    "ppo": Look(RED, "dashed"),
    "a2c": Look(BLACK, "dashed"),
    "dqn": Look(SKY, "dashed"),
    "meta": Look(WINE, "dashed"),
}


def looks_for(labels: Iterable[str]) -> dict[str, Look]:
    """Built-in agents keep their own look. Others take what is free, unused colours first."""
    labels = sorted(set(labels))
    looks = {label: LOOKS[label] for label in labels if label in LOOKS}
    used = {look.color for look in looks.values()}
    choices = [Look(colour, dashes) for dashes in DASHES for colour in COLOURS]
    free = sorted(
        (look for look in choices if look not in looks.values()),
        key=lambda look: (look.linestyle != "solid", look.color in used),
    )
    others = (label for label in labels if label not in looks)
    return looks | dict(zip(others, itertools.cycle(free)))
