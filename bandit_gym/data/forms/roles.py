"""Which columns hold the arms' names and their results."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bandit_gym.arguments import number
from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import some
from bandit_gym.errors import InputError

# Folded names. A later line of a role counts only if no column has a name from an earlier one.
USUAL_NAMES = {
    "arm": (
        "arm variant variation treatment caption hed headline",
        "armname variantname variationname group testgroup version action ad creative option",
        "armid variantid adid name bucket condition",
    ),
    "trials": (
        "trials visitors impressions pulls",
        "users views sessions visits sent exposures samples n count total",
    ),
    "successes": ("successes conversions clicks", "converted purchases signups orders wins opens"),
    "reward": (
        "reward rewards",
        "click clicked conversion converted success outcome payoff revenue",
    ),
}
VOTES = {"unfunny": 0.0, "somewhatfunny": 0.5, "funny": 1.0}
KNOWN_NAMES = [*VOTES, *(n for tiers in USUAL_NAMES.values() for t in tiers for n in t.split())]
WAYS = (
    "Name the columns: arm= with reward= for a log with a row per pull; arm= with trials= and "
    "successes=, or with counts={column: reward}, for a row per arm."
)


@dataclass(frozen=True)
class Roles:
    """An arm column, with one of: a reward; trials and successes; columns of counts."""

    arm: Column
    reward: Column | None = None
    trials_and_successes: tuple[Column, ...] = ()
    payoff_counted_by: dict[Column, float] = field(default_factory=dict)
    moments: tuple[Column, ...] = ()
    """The number of pulls, the mean and the variance."""


def find_roles(table: RawTable, given: Mapping[str, object], counts: object) -> Roles:
    """`given` holds the user's arm, reward, trials and successes, where they named them."""
    named = {role: table.find(role, name) for role, name in given.items()}
    if ("reward" in named) + (counts is not None) + bool({"trials", "successes"} & set(named)) > 1:
        raise InputError(f"reward=, trials= and counts= do not go together. {WAYS}")
    votes = _given_counts(table, counts)
    taken = [*named.values(), *votes]
    if len(set(taken)) < len(taken):
        raise table.error(f"one column is named for two purposes. {WAYS}")

    def column(role: str) -> Column | None:
        return named.get(role) or _usual_column(table, role, taken)

    def required(role: str) -> Column:
        if found := column(role):
            return found
        raise table.error(f"cannot tell which column is {role}=. {table.listing()} {WAYS}")

    arm = required("arm")
    if "reward" in named:
        return Roles(arm, reward=named["reward"])
    if not votes and not named.keys() - {"arm"} and len(table.named(VOTES)) >= len(VOTES):
        votes = {table.find("counts", name): payoff for name, payoff in VOTES.items()}
    if votes:
        return Roles(arm, payoff_counted_by=votes)
    moments = [*table.named(["mean"]), *table.named(["variance"])]
    if len(moments) == 2 and not column("successes"):
        return Roles(arm, moments=(required("trials"), *moments))
    if column("trials") or "successes" in named or not column("reward"):
        if not column("trials") and not column("successes"):
            raise table.error(f"cannot tell which columns hold results. {table.listing()} {WAYS}")
        return Roles(arm, trials_and_successes=(required("trials"), required("successes")))
    if len(arm.distinct[0]) == len(table.rows):
        raise table.error(
            f"it has one row per arm, but no column of trials. {table.listing()} {WAYS}"
        )
    return Roles(arm, reward=required("reward"))


def _usual_column(table: RawTable, role: str, taken: list[Column]) -> Column | None:
    for names in USUAL_NAMES[role]:
        found = [column for column in table.named(names.split()) if column not in taken]
        if len(found) > 1:
            first = found[0].position if found[0].name == found[1].name else found[0].name
            raise table.error(
                f"the columns {some([column.name for column in found])} could each be {role}=. "
                f"Choose one, as in {role}={first!r}."
            )
        if found:
            return found[0]
    return None


def _given_counts(table: RawTable, counts: object) -> dict[Column, float]:
    if counts is None:
        return {}
    if not isinstance(counts, Mapping) or not counts:
        raise InputError(
            "counts must map each column to the reward that it counts, as in "
            f"{{'bad': 0, 'good': 1}}; got {counts!r}"
        )
    return {
        table.find("counts", name): number(f"counts[{name!r}]", payoff)
        for name, payoff in counts.items()
    }
