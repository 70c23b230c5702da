"""From a log and some policies to an evaluation."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.arguments import number, whole
from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.names import some
from bandit_gym.data.files.options import refuse_unknown_settings
from bandit_gym.data.forms.decision_log import DecisionLog, read_log
from bandit_gym.engine.seeds import MAX_SEED
from bandit_gym.errors import DataWarning, InputError
from bandit_gym.inference.estimates import Estimate
from bandit_gym.inference.off_policy import ROUNDING_OF_PROPENSITIES, Z
from bandit_gym.off_policy.estimating import Estimates, of_logger, of_target
from bandit_gym.off_policy.policies import LOGGED, naming, policies_of
from bandit_gym.off_policy.replaying import Replays
from bandit_gym.off_policy.result import Evaluation
from bandit_gym.off_policy.reward_models import CrossFit, checked_regressor
from bandit_gym.off_policy.targets import Target

ROWS_IN_A_CELL = 10
DIFFERENCES = ["policy", "estimator", "versus", "difference", "se", "low", "high", "verdict"]


def evaluate(
    data: object,
    policies: Any,
    *,
    action: str | int | None = None,
    reward: str | int | None = None,
    propensity: str | int | None = None,
    context: Any = None,
    clip: float | None = None,
    model: Any = None,
    control: str | None = None,
    replay_rate: float | None = None,
    seed: int = 0,
    **how_to_read: Any,
) -> Evaluation:
    """Estimate what each policy would have earned on a log. Higher rewards are better.

    `data` is a path or a DataFrame with a row per decision. The next four keywords name its
    columns, where they have unusual names; `propensity="uniform"` states a uniform log.
    `policies` is a list, or a dict by label. Each is "uniform", an action, a table of
    probabilities, a function of the row, or an agent, which is replayed.
    `clip` caps the weights of `ips` and `dr`. `model` is a regressor for `dm` and `dr`.
    `control` is the label of the policy to compare the others with, in place of the logger.
    Replay keeps the share `replay_rate` of the rows, by default the least propensity.
    """
    refuse_unknown_settings(how_to_read, evaluate, read_log)
    clip = None if clip is None else number("clip", clip, least=1)
    rate = None if replay_rate is None else number("replay_rate", replay_rate, above=0, most=1)
    seed, regressor = whole("seed", seed, least=0, most=MAX_SEED), checked_regressor(model)
    columns = {"action": action, "reward": reward, "propensity": propensity, "context": context}
    log = read_log(data, **columns, **how_to_read)
    given, logger = policies_of(policies, log), of_logger(log)
    versus = LOGGED if control is None else text_of(control)
    if versus not in (LOGGED, *given):
        raise InputError(
            f"control must be one of the policies, {some(list(given))}; got {control!r}"
        )

    agents = [label for label, policy in given.items() if not isinstance(policy, Target)]
    replays = Replays(log, agents, rate, seed) if agents else None
    refusal = replays.refusal if replays else ""
    if refusal and len(agents) == len(given):
        raise InputError(refusal)
    fit = CrossFit(log, regressor) if len(agents) < len(given) else None

    def estimates_of(label: str) -> Estimates:
        with naming(label):
            if fit and isinstance(policy := given[label], Target):
                return of_target(label, policy, log, fit, clip)
            assert replays
            return replays.estimates(label, given[label])

    base = logger if versus == LOGGED else estimates_of(versus)
    logged = logger.estimate("mean")
    summary, differences, doubts = [], [], [*log.table.doubts, *filter(None, [refusal])]
    for label in given:
        # One policy's terms at a time, since each is as long as the log.
        found = base if label == versus else estimates_of(label)
        doubts += found.doubts
        summary += _summary_rows(label, found)
        if found is not base:
            differences += _difference_rows(label, found, versus, base, 1e-12 * abs(logged.value))
        if clip is not None and label not in agents and found.support.max_weight > clip:
            doubts.append(
                f"clip={clip:g} pulls ips towards 0 and dr towards dm. No range allows for that."
            )
        del found
    for doubt in (doubts := list(dict.fromkeys(doubts))):
        warnings.warn(doubt, DataWarning, stacklevel=2)
    notes = [
        *(replays.notes if replays else ()),
        *(_model_notes(log) if fit and model is None else ()),
    ]
    return Evaluation(
        summary=pd.DataFrame(summary),
        differences=pd.DataFrame(differences, columns=DIFFERENCES),
        logged=logged.value,
        logged_se=logged.error,
        control=versus,
        rows=len(log),
        replay_rounds=replays.rounds if replays else None,
        clip=clip,
        model="plain" if regressor is None else type(regressor).__name__,
        is_rate=bool(((log.rewards == 0) | (log.rewards == 1)).all()),
        unit=log.unit,
        reading=log.table.reading(*log.meaning, *notes),
        warnings=tuple(doubts),
    )


def _with_range(name: str, found: Estimate) -> dict[str, float]:
    value, error = found
    return {name: value, "se": error, "low": value - Z * error, "high": value + Z * error}


def _summary_rows(label: str, found: Estimates) -> list[dict[str, Any]]:
    support = found.support._asdict() | {"mean_weight": found.support.mean_weight.value}
    return [
        {
            "policy": label,
            "estimator": name,
            **_with_range("value", found.estimate(name)),
            **support,
        }
        for name in found.terms
    ]


def _difference_rows(
    label: str, found: Estimates, versus: str, base: Estimates, rounding: float
) -> list[dict[str, Any]]:
    weights = [found.support.max_weight, found.support.mean_weight.value]
    is_logger = "dr" in found.terms and np.allclose(weights, 1, 0, ROUNDING_OF_PROPENSITIES)
    rows = []
    for name in found.terms:
        value, error = found.estimate(name, base)
        ends = _with_range("difference", Estimate(0.0 if abs(value) < rounding else value, error))
        verdict = "better" if ends["low"] > 0 else "worse" if ends["high"] < 0 else "cannot tell"
        verdict = "cannot tell" if found.doubts or base.doubts else verdict
        verdict = "same" if is_logger and versus == LOGGED else verdict
        rows.append(
            {"policy": label, "estimator": name, "versus": versus, **ends, "verdict": verdict}
        )
    return rows


def _model_notes(log: DecisionLog) -> list[str]:
    if not log.context or len(log) >= ROWS_IN_A_CELL * (log.cells.max() + 1):
        return []
    return ["Few rows share a context, so the plain model learns little. A model= may narrow dr."]
