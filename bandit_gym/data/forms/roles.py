"""Which columns hold the arms' names and their results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from bandit_gym.arguments import number
from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.names import folded, quoted, some
from bandit_gym.data.forms.hints import arm_hint, is_label, results_hint, sample_numbers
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
MEANS = ("mean", "avg", "average")
# Notes above a table and columns of a log use these too, so they are no sign of a header or a form.
WEAK_NAMES = {
    "arm": "campaign",
    "trials": "assigned exposed participants recipients samplesize",
    "mean": " ".join(MEANS),
    "variance": "variance var",
    "std": "std sd stdev stddev standarddeviation",
}
VOTES = {"unfunny": 0.0, "somewhatfunny": 0.5, "funny": 1.0}
SPELT_VOTES = {"notfunny": 0.0, "somewhatfunny": 0.5, "funny": 1.0}
YES_OR_NO_REWARDS = ("click", "clicked", "conversion", "converted", "success")
KNOWN_NAMES = [*VOTES, *(n for tiers in USUAL_NAMES.values() for t in tiers for n in t.split())]
WAYS = (
    "Name the columns: arm= with reward= for a log with a row per pull; arm= with trials= and "
    "successes=, with trials=, mean= and variance=, or with counts={column: reward}, for a row "
    "per arm."
)
FORMS = (
    {"reward"},
    {"counts"},
    {"trials", "successes", "event"},
    {"trials", "mean", "variance"},
    {"trials", "mean", "std"},
)


@dataclass(frozen=True)
class Roles:
    """An arm column, with the columns of one of the `FORMS`. `day` is set only by the user."""

    arm: Column
    day: Column | None = None
    reward: Column | None = None
    event: Column | None = None
    trials: Column | None = None
    successes: Column | None = None
    mean: Column | None = None
    variance: Column | None = None
    std: Column | None = None
    payoff_counted_by: dict[Column, float] = field(default_factory=dict)

    @property
    def used(self) -> list[Column]:
        columns = [each for each in vars(self).values() if isinstance(each, Column)]
        return [*columns, *self.payoff_counted_by]

    def others(self, table: RawTable) -> list[Column]:
        taken = {column.position for column in self.used}
        return [column for column in table.columns if column.position not in taken]


def find_roles(table: RawTable, given: Mapping[str, object], counts: object) -> Roles:
    """`given` holds the columns that the user named, by role."""
    asked = {*given, *(["counts"] if counts is not None else [])} - {"arm", "day"}
    if not any(asked <= form for form in FORMS):
        arguments = " and ".join(f"{role}=" for role in sorted(asked))
        raise InputError(f"{arguments} do not go together. {WAYS}")
    values = ("trials", "successes") if "event" in given else ()
    named = {role: table.find(role, name) for role, name in given.items() if role not in values}
    votes = _given_counts(table, counts)
    taken = [*named.values(), *votes]
    if len(set(taken)) < len(taken):
        raise table.error(f"one column is named for two purposes. {WAYS}")

    def column(role: str, *, weak: bool = True) -> Column | None:
        return named.get(role) or usual_column(table, role, taken, weak=weak)

    def required(role: str) -> Column:
        if found := column(role):
            return found
        has_results = bool(asked or table.named(usual_names("successes") | usual_names("reward")))
        hint = arm_hint(table, has_results) if role == "arm" else ""
        raise table.error(f"cannot tell which column is {role}=. {table.listing()} {WAYS}{hint}")

    roles = Roles(required("arm"), named.get("day"), named.get("reward"), named.get("event"))
    if roles.reward or roles.event:
        return roles
    for spelling in (VOTES, SPELT_VOTES):
        if not votes and not asked and len(table.named(spelling)) >= len(spelling):
            votes = {table.find("counts", name): payoff for name, payoff in spelling.items()}
    if votes:
        return replace(roles, payoff_counted_by=votes)
    has_successes = "successes" in named or table.named(usual_names("successes"))
    could_be_log = bool(table.named(usual_names("reward")))
    if asked & {"mean", "variance", "std"} or (
        not has_successes and table.named(MEANS) and column("trials", weak=not could_be_log)
    ):
        spread = "std" if "std" in named or (column("std") and not column("variance")) else ""
        roles = replace(roles, trials=required("trials"), mean=required("mean"))
        if spread:
            return replace(roles, std=required("std"))
        return replace(roles, variance=required("variance"))
    reward = None if column("trials", weak=False) or "successes" in named else column("reward")
    sizes = filter(_exceeds_one, table.named(WEAK_NAMES["trials"].split()))
    if reward and not (has_successes and _exceeds_one(reward) and any(sizes)):
        _check_log(table, roles, reward)
        return replace(roles, reward=reward)
    if not column("trials"):
        clicks, conversions = table.named(["clicks"]), table.named(["conversions"])
        if len(clicks) == len(conversions) == 1 and not asked:
            return replace(roles, trials=clicks[0], successes=conversions[0])
        if not column("successes"):
            hint = results_hint(table, roles.arm)
            raise table.error(
                f"cannot tell which columns hold results. {table.listing()} {WAYS}{hint}"
            )
    return replace(roles, trials=required("trials"), successes=required("successes"))


def usual_names(role: str) -> set[str]:
    return {name for tier in USUAL_NAMES[role] for name in tier.split()}


def usual_column(
    table: RawTable, role: str, taken: list[Column], *, weak: bool = True
) -> Column | None:
    tiers = *USUAL_NAMES.get(role, ()), WEAK_NAMES.get(role, "") if weak else ""
    return column_among(table, role, tiers, taken)


def column_among(
    table: RawTable, role: str, tiers: Iterable[str], taken: list[Column]
) -> Column | None:
    """The one column with a name from the first tier that names any."""
    for names in tiers:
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


def _exceeds_one(column: Column) -> bool:
    return max(sample_numbers(column) or [0]) > 1


def _check_log(table: RawTable, roles: Roles, reward: Column) -> None:
    """Refuse to take a reward by its name if the rows may well be totals."""
    if len(roles.arm.distinct[0]) == len(table.rows):
        raise table.error(
            f"it has one row per arm, but no column of trials. {table.listing()} {WAYS}"
        )
    successes = sample_numbers(reward) or []
    for column in roles.others(table):
        trials = None if column is reward or is_label(column) else sample_numbers(column)
        if not trials or len(trials) != len(successes) or max(trials) <= 1:
            continue
        if any(won > tried or tried % 1 for won, tried in zip(successes, trials, strict=True)):
            continue
        choice = (
            f"{quoted(reward.name)} may count successes out of {quoted(column.name)}. Pass "
            f"trials={column.name!r} and successes={reward.name!r} if so, or "
            f"reward={reward.name!r} if each row is one pull."
        )
        if folded(reward.name) in YES_OR_NO_REWARDS and _is_mostly_counts(successes):
            raise table.error(f"column {choice}")
        if folded(column.name) in WEAK_NAMES["trials"].split():
            table.doubts.append(f"Each row was read as one pull, but column {choice}")


def _is_mostly_counts(values: list[float]) -> bool:
    return not any(value % 1 for value in values) and 2 * sum(v > 1 for v in values) >= len(values)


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
