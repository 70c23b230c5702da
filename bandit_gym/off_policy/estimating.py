"""One policy's estimates, with the reasons why they may get no range."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.inference import off_policy as estimators
from bandit_gym.inference.off_policy import Support, Terms, are_odd, effective_size, support_of
from bandit_gym.inference.skewed_means import ALPHA, Range, Sample
from bandit_gym.off_policy.reward_models import CrossFit
from bandit_gym.off_policy.targets import Target
from bandit_gym.protocol import Floats

FIXED, REPLAY = ("dr", "ips", "snips", "dm"), "replay"
FEWEST_UNITS, FEWEST_AMOUNTS = 10, 30
WRONG_LOG_LEVEL = 1e-7  # so that a true log gets no doubt, even with a thousand policies


class Mean(NamedTuple):
    """What is kept of an estimator's terms, which are as long as the log."""

    value: float = math.nan
    error: float = math.nan
    samples: tuple[Sample, ...] = ()
    """The range holds that of each: with `clip`, of the clipped terms and of the whole ones."""

    def range(self, limits: Range, alpha: float = ALPHA) -> Range:
        if not self.samples:
            return Range()
        first, last = (each.range(alpha) for each in (self.samples[0], self.samples[-1]))
        return first.holding(last).within(limits)


@dataclass(frozen=True, eq=False)
class Estimates:
    terms: dict[str, Terms | None]
    """By estimator, the one to go by first. None where the log says nothing."""
    support: Support
    reasons: list[str] = field(default_factory=list)
    """With any of these, this policy gets no range."""
    doubts: list[str] = field(default_factory=list)
    """With any of these, no policy does."""
    clipped: dict[str, Terms] = field(default_factory=dict)
    reruns: Callable[[], Floats] | None = None
    """For an agent, the mean rewards of more runs. They are played only if a verdict needs them."""

    def mean(self, estimator: str, log: DecisionLog, versus: "Estimates | None" = None) -> Mean:
        whole = self.terms[estimator]
        if whole is None:
            return Mean()
        shown = self.clipped.get(estimator, whole)
        if versus:
            name = versus.match(estimator)
            if (others := versus.terms[name]) is None:
                return Mean()
            is_clipped = shown is not whole or name in versus.clipped
            shown = shown.minus(versus.clipped.get(name, others))
            whole = whole.minus(others) if is_clipped else shown
        if estimator == "dm":
            return Mean(float(shown.values.mean()))
        samples = tuple(map(log.outcomes.sample, [shown] if shown is whole else [shown, whole]))
        is_trusted = not (self.reasons or (versus and versus.reasons))
        return Mean(samples[0].mean, samples[0].error(shown.ddof), samples if is_trusted else ())

    def match(self, estimator: str) -> str:
        """The estimator to set against another policy's."""
        return estimator if estimator in self.terms else next(iter(self.terms))


def of_logger(log: DecisionLog) -> Estimates:
    ones = np.broadcast_to(1.0, len(log))
    reasons = _too_little("The log", ones, log, "Log for longer.")
    return Estimates({"mean": Terms(log.rewards, ones)}, support_of(ones, log.rewards), reasons)


def of_target(
    label: str, target: Target, log: DecisionLog, model: CrossFit, clip: float | None
) -> Estimates:
    weights, rewards = target.weights(log), log.rewards
    support, reasons, doubts = support_of(weights, rewards), [], []
    unlogged, share = target.unlogged(log)
    if unlogged:
        reasons.append(
            f"{quoted(label)} takes actions that the log never does, in {100 * share:.3g}% of its "
            f"decisions: {some(unlogged, 4)}. No estimator can tell what they earn, so it has no "
            "range. Give them some traffic first."
        )
    if not support.max_weight:
        nothing = f"{quoted(label)} agrees with the log in no row, so it has no estimate."
        return Estimates(dict.fromkeys(FIXED), support, [*reasons, nothing])
    thin = _too_little(quoted(label), weights, log)
    mean_weight = log.outcomes.mean_weight(weights)
    odd = f"The mean weight of {quoted(label)} should be 1, but is {support.mean_weight:.3f}"
    if support.mean_weight > 1 and are_odd(mean_weight, WRONG_LOG_LEVEL):
        doubts.append(
            f"{odd}. The propensities are too small, or rows of other actions are missing. Export "
            "every decision, with the chance that its action had."
        )
    elif are_odd(mean_weight) and not unlogged:
        reasons.append(
            f"{odd}, so it has no range. It takes actions where the logger seldom or never does, "
            "or the propensities are wrong. Check them, or let the logger explore more."
        )
    modelled = model.of_target(target)

    def weighted(weights: Floats) -> dict[str, Terms]:
        robust = estimators.doubly_robust(weights, rewards, modelled, model.of_logged)
        return {"dr": robust, "ips": estimators.ips(weights, rewards)}

    terms: dict[str, Terms | None] = {
        **weighted(weights),
        "snips": estimators.snips(weights, rewards),
        "dm": Terms(modelled, np.broadcast_to(0.0, len(log))),
    }
    clipped = weighted(np.minimum(weights, clip)) if clip and support.max_weight > clip else {}
    return Estimates(terms, support, [*reasons, *thin], doubts, clipped)


def of_kept_rows(label: str, kept: list[int], log: DecisionLog, rate: float) -> Estimates:
    """The mean of the kept rewards is SNIPS, with the weight 1 / rate on each kept row."""
    weights: Floats = np.zeros(len(log))
    weights[kept] = 1 / rate
    support, expected = support_of(weights, log.rewards), rate * len(log)
    reasons = _too_little(quoted(label), weights, log)
    if len(kept) < expected - 1 - 4 * math.sqrt(expected * (1 - rate)):
        reasons.append(
            f"The replay of {quoted(label)} kept only {len(kept):,} of about {expected:,.0f} "
            "rounds, so it has no range. It may want actions that the logger did not take, or the "
            "rows may be sorted."
        )
    terms = estimators.snips(weights, log.rewards) if kept else None
    return Estimates({REPLAY: terms}, support, reasons)


def not_replayed(reason: str) -> Estimates:
    return Estimates({REPLAY: None}, Support(0.0, 0.0, math.nan, math.nan), [reason])


def _too_little(
    subject: str,
    weights: Floats,
    log: DecisionLog,
    remedy: str = "It needs a longer log, or a logger that takes its actions more often.",
) -> list[str]:
    """A rate's range allows for rewards not yet seen, but that of amounts must learn their size.

    The amounts themselves are not looked at: to drop the logs with a large one would bias the rest.
    """
    outcomes, things = log.outcomes, "rows"
    if log.units:
        things = f"units of {quoted(log.units.column.name)}"
    count, fewest = effective_size(outcomes.totals(weights)), FEWEST_UNITS
    if count >= fewest and not outcomes.is_bounded:
        usual = np.median(log.rewards)
        count = effective_size(outcomes.totals(weights * (log.rewards != usual)))
        things, fewest = f"{things} with a reward other than {usual:.4g}", FEWEST_AMOUNTS
    if count >= fewest - 1e-9:
        return []
    return [
        f"{subject} rests on {math.floor(10 * count + 1e-9) / 10:g} effective {things}. With fewer "
        f"than {fewest}, no range can be trusted. {remedy}"
    ]
