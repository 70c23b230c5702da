"""Whether a log can be replayed, what the user is told of that, and each agent's estimate."""

import math
import sys
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bandit_gym.data.files.names import quoted, some
from bandit_gym.data.forms.decision_log import DecisionLog
from bandit_gym.data.forms.time_order import oldest_first
from bandit_gym.inference.off_policy import are_odd
from bandit_gym.off_policy.estimating import Estimates, not_replayed, of_kept_rows
from bandit_gym.protocol import Floats

FEWEST_ROUNDS, RERUNS = 100, 10


class Replays:
    def __init__(
        self, log: DecisionLog, labels: list[str], rate: float | None, seed: int, better: str
    ) -> None:
        least = float(log.propensities.min())
        self.log, self.rate = log, least if rate is None else rate
        self.rounds = self.rate * len(log)
        horizon = math.floor(self.rounds + 1e-6)
        rounds = f"{horizon:,}" if horizon >= 10 else f"{self.rounds:.2g}"
        basis = "the least propensity" if rate is None else "replay_rate"
        keep = (
            f"keep about {rounds} rounds of the {len(log):,} rows, since {basis} is {self.rate:.4g}"
        )
        self.refusal = ""
        self.notes: list[str] = []
        if horizon < FEWEST_ROUNDS:
            self.refusal = (
                f"{some(labels, 4)} cannot be replayed. Replay would {keep}, and it needs "
                f"{FEWEST_ROUNDS}. Use a longer log, or one whose actions are chosen more evenly."
            )
            return
        print(f"Replay will {keep}.", file=sys.stderr, flush=True)
        from bandit_gym.off_policy.replay import Replay

        order, clock = oldest_first(log.table, log.others)
        self.notes = [f"Replayed in the order of column {quoted(clock.name)}."] if clock else []
        seen = log
        if better == "lower":  # Agents seek high rewards, so they get these upside down.
            seen = replace(log, rewards=sum(log.outcomes.limits) - log.rewards)
        self.replay = Replay(seen, order, self.rate, horizon, seed)
        self.reasons = []
        if self.rate > least * (1 + 1e-9):
            self.reasons.append(
                f"replay_rate is above the least propensity, {least:.4g}, so replay favours the "
                "logger's actions and has no range. Leave replay_rate out."
            )
        if are_odd(log.outcomes.mean_weight(1 / (len(log.names) * log.propensities))):
            self.reasons.append(
                "Replay needs every action to have had a chance in every row, and the propensities "
                "do not fit that. It favours the logger's actions, so it has no range."
            )
        steps = np.diff(log.rewards[order])
        if (steps > 0).any() != (steps < 0).any():
            self.reasons.append(
                "The rows are sorted by reward, but replay needs them in time order."
            )

    def estimates(self, label: str, agent: Any) -> Estimates:
        if self.refusal:
            return not_replayed(self.refusal)
        found = of_kept_rows(label, self.replay.kept_rows(label, agent), self.log, self.rate)

        @cache
        def reruns() -> Floats:
            replays = (self.replay.from_later(run, RERUNS + 1) for run in range(1, RERUNS + 1))
            runs = (replay.kept_rows(label, agent) for replay in replays)
            return np.array([self.log.rewards[kept].mean() if kept else np.nan for kept in runs])

        return replace(found, reasons=[*self.reasons, *found.reasons], reruns=reruns)
