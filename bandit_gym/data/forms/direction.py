"""Whether more of a measure is better, or less."""

import re

from bandit_gym.arguments import one_of
from bandit_gym.data.files.names import quoted

# Whole words, so that 'glossary' is no loss and 'costume' no cost.
LOWER_IS_BETTER = re.compile(
    r"\b(churn\w*|latenc(y|ies)|costs?|errors?|bounc\w+|loss(es)?|lost|fail\w*|crash\w*|refund\w*"
    r"|cancel\w*|unsub\w*|uninstall\w*|complain\w*|abandon\w*|drop ?(outs?|offs?)|opt(ed)? ?outs?"
    r"|attrition|chargebacks?|fraud\w*|defects?|defaulted|deaths?|died|mortality|relapse\w*"
    r"|delays?|timeouts?|downtime|regret|spam|cp[acm]|ttfb|(load|response|wait|waiting) ?time"
    r"|time to \w+)\b"
)


def direction_of(measure: str, better: object, mean: float) -> str | None:
    """The word "higher" or "lower", or None if the measure's name leaves that to the user.

    A cost whose mean is negative has had its sign changed, so that higher is better.
    """
    if better is not None:
        return one_of("better", better, ("higher", "lower"))
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", measure).casefold()
    return None if LOWER_IS_BETTER.search(words) and mean >= 0 else "higher"


def ask_for_direction(measure: str) -> str:
    return (
        f"By its name, less of {quoted(measure)} may be better. Say which way to read it, with "
        "better='lower' or better='higher'."
    )
