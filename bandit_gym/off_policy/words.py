"""An evaluation in words and two small tables, for a reader who must decide."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from bandit_gym.data.files.names import quoted, some
from bandit_gym.off_policy.fields import EvaluationFields
from bandit_gym.off_policy.policies import LOGGED
from bandit_gym.report.answers import Amounts, Part, Table, remarks


def parts(found: EvaluationFields) -> list[Part]:
    return [
        *remarks(found.doubts, found.warnings),
        " ".join(verdict(found)),
        _estimates(found),
        _support(found),
        "\n".join(_notes(found)),
    ]


def control_of(found: EvaluationFields) -> str:
    return "the logging policy" if found.control == LOGGED else quoted(found.control)


def verdict(found: EvaluationFields) -> list[str]:
    """Sentences on what the log shows, the main one first."""
    if found.doubts:
        return ["There is no verdict, because the log leaves a doubt."]
    leading, control = found.differences.drop_duplicates("policy"), control_of(found)
    control += f" ({found.better} is better)"

    def sentence(verdict: str, one: str, several: str) -> str:
        labels = list(leading["policy"][leading["verdict"] == verdict])
        return (one if len(labels) == 1 else several).format(some(labels, 4), control) * bool(
            labels
        )

    better = sentence("better", "{} beats {}.", "{} each beat {}.")
    sentences = [
        better or f"No policy is shown to beat {control}.",
        sentence("worse", "{} is worse.", "{} are worse."),
        sentence("same", "{} is that policy itself.", "{} are that policy itself."),
        sentence("cannot tell", "The log cannot tell for {}.", "The log cannot tell for {}."),
    ]
    return list(filter(None, sentences))


def shown_rows(found: EvaluationFields) -> list[dict[Any, Any]]:
    """The logger and then each estimate, with its difference under keys that end in `_versus`."""
    logger = {"policy": LOGGED, "estimator": "mean", "value": found.logged}
    logger |= {"low": found.logged_low, "high": found.logged_high}
    keys = ["policy", "estimator"]
    rows = found.summary.merge(found.differences, "left", keys, suffixes=("", "_versus"))
    rows = pd.concat([pd.DataFrame([logger]), rows])
    return rows.fillna({"verdict": ""}).to_dict("records")


def _estimates(found: EvaluationFields) -> Table:
    rows = shown_rows(found)
    widths = [width for row in rows if (width := row["high"] - row["low"]) > 0]
    amounts = Amounts(min(widths, default=1.0), found.is_rate)

    def signed(value: float) -> str:
        return amounts.number(value, "+")

    def cells(value: float, low: float, high: float, write: Any) -> list[str]:
        ends = "" if math.isnan(low) else f"{write(low)} to {write(high)}"
        return ["" if math.isnan(value) else write(value), ends]

    lines, previous = [], None
    for row in rows:
        is_first, previous = row["policy"] != previous, row["policy"]
        lines.append(
            [
                row["policy"] if is_first else "",
                row["estimator"],
                *cells(row["value"], row["low"], row["high"], amounts.mean),
                *cells(row["difference"], row["low_versus"], row["high_versus"], signed),
                row["verdict"] if is_first else "",
            ]
        )
    title = (
        f"The mean of {quoted(found.unit)} per row, and the difference from {control_of(found)}"
        f"{' in percentage points' if found.is_rate else ''}:"
    )
    headings = ["policy", "estimator", "value", "95% range", "difference", "95% range", "verdict"]
    return Table(title, headings, lines)


def _support(found: EvaluationFields) -> Table:
    rows = [
        [
            row["policy"],
            f"{row['effective_rows']:,.0f}",
            f"{row['effective_rewards']:,.1f}",
            f"{row['max_weight']:,.1f}",
            f"{row['mean_weight']:,.3f}",
        ]
        for row in found.summary.drop_duplicates("policy")
        .dropna(subset="max_weight")
        .to_dict("records")
    ]
    headings = ["policy", "effective rows", "effective rewards", "largest weight", "mean weight"]
    return Table("What each estimate rests on:", headings, rows)


def _notes(found: EvaluationFields) -> Iterator[str]:
    used = set(found.summary.dropna(subset="value")["estimator"])
    if "dr" in used:
        yield (
            f"Go by dr; ips and snips should agree with it. dm has no range, since its error is "
            f"that of the {found.model} model. A policy that was chosen on these rows is overrated."
        )
    if "replay" in used:
        yield (
            "A replay and its range are for one run, as long as its effective rows. A verdict must "
            "hold in more runs too. A longer run would learn more."
        )
