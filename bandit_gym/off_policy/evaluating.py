"""From a log and some policies to an evaluation."""

from typing import Any

from bandit_gym.arguments import number, whole
from bandit_gym.data.files.columns import text_of
from bandit_gym.data.files.names import some
from bandit_gym.data.files.options import refuse_unknown_settings
from bandit_gym.data.forms.decision_log import DecisionLog, read_log
from bandit_gym.data.forms.direction import ask_for_direction, direction_of
from bandit_gym.engine.seeds import MAX_SEED
from bandit_gym.errors import InputError
from bandit_gym.inference.skewed_means import Range
from bandit_gym.off_policy.estimating import Estimates, of_logger, of_target
from bandit_gym.off_policy.policies import LOGGED, naming, policies_of
from bandit_gym.off_policy.replaying import Replays
from bandit_gym.off_policy.result import Evaluation
from bandit_gym.off_policy.reward_models import CrossFit, checked_regressor
from bandit_gym.off_policy.targets import Target
from bandit_gym.off_policy.verdicts import Comparison
from bandit_gym.report.answers import warn_of

ROWS_IN_A_CELL = 10


def evaluate(
    data: object,
    policies: Any,
    *,
    action: str | int | None = None,
    reward: str | int | None = None,
    propensity: str | int | None = None,
    context: Any = None,
    user: str | int | bool | None = None,
    better: str | None = None,
    clip: float | None = None,
    model: Any = None,
    control: str | None = None,
    replay_rate: float | None = None,
    seed: int = 0,
    **how_to_read: Any,
) -> Evaluation:
    """Estimate what each policy would have earned on a log.

    `data` is a path or a DataFrame with a row per decision. The next four keywords name its
    columns, where they have unusual names; `propensity="uniform"` states a uniform log.
    `user` names the column of users, whose rows are not independent. By default it is found from
    its values, and False says that there is none. `better` is "higher" or "lower". It is needed
    where the reward's name suggests a cost.
    `policies` is a list, or a dict by label. Each is "uniform", an action, a table of
    probabilities, a function of the row, or an agent, which is replayed.
    `clip` caps the weights of `ips` and `dr`. `model` is a regressor for `dm` and `dr`.
    `control` is the label of the policy to compare the others with, in place of the logger.
    Replay keeps the share `replay_rate` of the rows, by default the least propensity.
    `seed` decides replay's draws, and those of a `model` that has no `random_state` of its own.
    """
    refuse_unknown_settings(how_to_read, evaluate, read_log)
    clip = None if clip is None else number("clip", clip, least=1)
    rate = None if replay_rate is None else number("replay_rate", replay_rate, above=0, most=1)
    seed = whole("seed", seed, least=0, most=MAX_SEED)
    regressor = checked_regressor(model, seed)
    columns = {"action": action, "reward": reward, "propensity": propensity, "context": context}
    log = read_log(data, **columns, user=user, **how_to_read)
    direction = direction_of(log.unit, better, float(log.rewards.mean()))
    if direction is None:
        raise InputError(ask_for_direction(log.unit))
    given, logger = policies_of(policies, log), of_logger(log)
    versus = LOGGED if control is None else text_of(control)
    if versus not in (LOGGED, *given):
        raise InputError(
            f"control must be one of the policies, {some(list(given))}; got {control!r}"
        )

    agents = [label for label, policy in given.items() if not isinstance(policy, Target)]
    replays = Replays(log, agents, rate, seed, direction) if agents else None
    if replays and replays.refusal and len(agents) == len(given):
        raise InputError(replays.refusal)
    fit = CrossFit(log, regressor) if len(agents) < len(given) else None

    def estimates_of(label: str) -> Estimates:
        with naming(label):
            if fit and isinstance(policy := given[label], Target):
                return of_target(label, policy, log, fit, clip)
            assert replays
            return replays.estimates(label, given[label])

    base = logger if versus == LOGGED else estimates_of(versus)
    comparison = Comparison(log, versus, base, len(given) - (versus in given), direction)
    for label in given:
        comparison.add(label, base if label == versus else estimates_of(label))
    doubts, remarks = [*log.table.doubts, *comparison.doubts], comparison.reasons
    if base.reasons or not comparison.has_any_range():
        # What withholds every verdict is a doubt.
        doubts, remarks = [*doubts, *remarks], []
    summary, differences = comparison.tables(has_doubt=bool(doubts))
    if clip and (summary["max_weight"][summary["estimator"] == "dr"] > clip).any():
        remarks.append(
            f"clip={clip:g} pulls ips towards 0 and dr towards dm. Their ranges are widened to "
            "hold those without the clip."
        )
    doubts, remarks = list(dict.fromkeys(doubts)), list(dict.fromkeys(remarks))
    warn_of([*doubts, *remarks])
    logged = logger.mean("mean", log)
    logged_range = Range() if log.table.doubts else logged.range(log.outcomes.limits)
    notes = [
        *(replays.notes if replays else ()),
        *(_model_notes(log) if fit and model is None else ()),
    ]
    return Evaluation(
        summary=summary,
        differences=differences,
        logged=logged.value,
        logged_se=logged.error,
        logged_low=logged_range.low,
        logged_high=logged_range.high,
        better=direction,
        control=versus,
        rows=len(log),
        replay_rounds=replays.rounds if replays else None,
        clip=clip,
        model="plain" if regressor is None else type(regressor).__name__,
        is_rate=log.outcomes.is_rate,
        unit=log.unit,
        reading=log.table.reading(*log.meaning, *notes),
        doubts=tuple(doubts),
        warnings=tuple(remarks),
    )


def _model_notes(log: DecisionLog) -> list[str]:
    if not log.context or len(log) >= ROWS_IN_A_CELL * (log.cells.max() + 1):
        return []
    return ["Few rows share a context, so the plain model learns little. A model= may narrow dr."]
