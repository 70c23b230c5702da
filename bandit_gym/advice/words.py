"""Advice in words and two small tables, for a reader who must decide."""

from collections.abc import Iterator

from bandit_gym.advice.fields import AdviceFields
from bandit_gym.advice.shown import amounts_of, chance, level, shown_arms, standing
from bandit_gym.data.files.names import quoted
from bandit_gym.inference.hierarchical import PRIOR_EQUAL
from bandit_gym.report.answers import Part, Table, remarks
from bandit_gym.report.text import figure

PER = 10_000
DATES = "from now on export daily results with dates"


def parts(advice: AdviceFields) -> list[Part]:
    first: list[Part] = [*remarks(advice.doubts, advice.warnings), " ".join(verdict(advice))]
    if advice.doubts:
        return [*first, _arms(advice)]
    return [*first, _arms(advice), _differences(advice), "\n".join(_notes(advice))]


def verdict(advice: AdviceFields) -> tuple[str, str]:
    """What the test shows, and what to do."""
    if advice.doubts:
        which = "doubt above is" if len(advice.doubts) == 1 else "doubts above are"
        return "Do not act on this test yet.", f"There is no verdict until the {which} settled."
    if advice.winner is not None:
        return (
            f"{quoted(advice.winner)} wins.",
            f"It beats every other arm with {level(advice)} confidence, however often you have "
            "looked. You can stop the test and give it all the traffic.",
        )
    chances = advice.arms["chance_best"]
    name, best = advice.arms["name"].iloc[int(chances.argmax())], float(chances.max())
    lead = f"{quoted(name)} leads. Its chance of being best is {chance(best)}, which is not proof."
    if chances.nlargest(2).iloc[1] > best - 1e-6:
        lead = "No single arm leads."
    return "No winner yet.", f"{lead} Keep the test running."


def _arms(advice: AdviceFields) -> Table:
    arms, amounts = shown_arms(advice), amounts_of(advice)
    rows = [
        [
            arm["name"],
            f"{arm['pulls']:,}",
            amounts.mean(arm["mean"]),
            f"{amounts.mean(arm['low'])} to {amounts.mean(arm['high'])}",
            chance(arm["chance_best"]),
            amounts.mean(arm["expected_loss"]),
            f"{arm['next_share']:.{1 if len(advice.arms) <= 100 else 3}%}",
        ]
        for arm in arms.to_dict("records")
    ]
    headings = ["arm", "pulls", "mean", f"{level(advice)} range", "chance best", "expected loss"]
    title, note = f"The mean of {quoted(advice.unit)} per pull", ""
    title += f", with each {quoted(advice.user)} as one pull" if advice.user else ""
    title += f". {advice.better.capitalize()} is better."
    if advice.doubts:
        hidden = len(advice.arms) - len(arms)
        return Table(
            title, headings[:3], [row[:3] for row in rows], f"and {hidden:,} more" * bool(hidden)
        )
    if hidden := len(advice.arms) - len(arms):
        share = 1 - arms["next_share"].sum()
        note = f"and {hidden:,} more, which share {share:.1%}. The saved tables list all."
    return Table(title, [*headings, "next share"], rows, note)


def _differences(advice: AdviceFields) -> Table:
    amounts = amounts_of(advice)
    by_name = {row["name"]: row for row in advice.differences.to_dict("records")}
    rows = [
        [
            row["name"],
            amounts.number(row["difference"], "+"),
            f"{amounts.number(row['low'], '+')} to {amounts.number(row['high'], '+')}",
            standing(advice, row["low"], row["high"]),
        ]
        for row in filter(None, map(by_name.get, shown_arms(advice)["name"]))
    ]
    title = f"Against the control, {quoted(advice.control)}"
    title += ", in percentage points" if advice.is_rate else ""
    title += f", within each of {advice.days:,} days" if advice.days else ""
    title += ", with ranges widened for the days' swings" if advice.dispersion > 1 else ""
    headings = ["arm", "difference", f"{level(advice)} range", "on its own"]
    return Table(f"{title}:", headings, rows)


def _notes(advice: AdviceFields) -> Iterator[str]:
    if advice.winner is None:
        yield from _if_unsure(advice)
    if advice.chance_equal is not None:
        yield (
            f"The chance that all arms are equal is {chance(advice.chance_equal)}, from "
            f"{PRIOR_EQUAL:.0%} before the test."
        )
    if advice.model == "hierarchical":
        yield "Many arms have few successes, so the chances draw them towards their common rate."
    split = "The split was not checked. If it was fixed, give its plan to look for lost visitors."
    if advice.mismatch_p is not None:
        split = f"The split fits the plan (p = {advice.mismatch_p:.2g})."
    elif not advice.days:
        split = "The split is steady."
    needs_dates = advice.winner is not None and not advice.days
    yield f"{split} To follow 'next share', {DATES}." if needs_dates else split


def _if_unsure(advice: AdviceFields) -> Iterator[str]:
    choice = advice.arms.nsmallest(1, "expected_loss").to_dict("records")[0]
    dates = "keep exporting dates" if advice.days else DATES
    yield f"To earn more, split traffic as under 'next share', and {dates}."
    yield (
        f"If you must stop now, choose {quoted(choice['name'])}. Against the best arm, expect it "
        f"to lose {figure(PER * choice['expected_loss'])} in {quoted(advice.unit)} per {PER:,} "
        "pulls."
    )
    if advice.value_remaining is not None:
        name = quoted(advice.arms["name"].iloc[int(advice.arms["chance_best"].argmax())])
        more = f" by more than {advice.value_remaining:.1%} of its mean"
        yield (
            f"Value remaining: with a 95% chance, no arm beats {name}"
            f"{more if advice.value_remaining else ''}."
        )
