"""Follow-the-leader over any class of hypotheses, through an oracle."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from bandit_gym.agents.adversarial.ftl import FTL
from bandit_gym.agents.adversarial.lazy_ftl import LazyFTL
from bandit_gym.arguments import flag, instance
from bandit_gym.errors import InputError

Example = tuple[Any, Any]


class ERMResult(NamedTuple):
    mistakes: int
    oracle_calls: int


def online_erm(
    oracle: Callable[[list[Example]], Any],
    examples: Iterable[Example],
    lazy: bool = False,
    first_guess: Any = 0,
) -> ERMResult:
    """Predict each example's label in turn, with a classifier fitted to earlier examples.

    Args:
        oracle: From a non-empty list of `(x, label)` pairs to a classifier: a function from x to a
            label, or a fitted model with scikit-learn's `predict`.
        examples: The `(x, label)` pairs.
        lazy: Call the oracle only after rounds 2, 4, 8, …, and not after every round.
        first_guess: The label to predict until the first call.
    """
    is_due = (LazyFTL if flag("lazy", lazy) else FTL).is_due
    seen: list[Example] = []
    mistakes = calls = 0
    classifier = None
    instance("oracle", oracle, Callable, "a function")
    for example in instance("examples", examples, Iterable, "a list of (x, label) pairs"):
        try:
            x, label = example
        except (TypeError, ValueError):
            raise InputError(f"examples must be (x, label) pairs; one is {example!r}") from None
        mistakes += bool((first_guess if classifier is None else classifier(x)) != label)
        seen.append((x, label))
        if is_due(len(seen)):
            classifier = as_function(oracle(seen.copy()))
            calls += 1
    return ERMResult(mistakes, calls)


def as_function(classifier: Any) -> Callable[[Any], Any]:
    if hasattr(classifier, "predict"):
        return lambda x: classifier.predict([x])[0]
    if not callable(classifier):
        raise InputError(f"the oracle must return a function or a fitted model; got {classifier!r}")
    return classifier  # type: ignore[no-any-return]
