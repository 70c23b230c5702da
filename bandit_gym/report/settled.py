"""What a race on one task has settled, and what it has not. Only `Pairs.beats` makes a claim."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bandit_gym.inference.paired import paired_difference
from bandit_gym.race.results.standings import breaks_delta, finals_of, pairs_of
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.learners import learner_labels
from bandit_gym.report.text import distinct, listed, with_margin

MOST_LINES, MOST_GROUPS = 3, 12


class Comparisons:
    """Agents are known by their rows of the summary."""

    def __init__(self, tables: Tables) -> None:
        labels, learners = list(tables.summary["agent"]), learner_labels(tables)
        self.names, self.measure = distinct(labels), tables.ranked_by
        self.beats, self.finals = pairs_of(tables).beats, finals_of(tables)
        self.breaks = breaks_delta(tables.summary, tables.experiment["delta"])
        self.is_learner = np.array([label in learners for label in labels])

    def settled(self) -> list[str]:
        return [*self.leader(), *self.learners(), *self.order()]

    def leader(self) -> Iterator[str]:
        if not len(beaten := np.flatnonzero(self.beats[0])):
            return
        leader, nearest = self.names[0], self.ahead_of(0, beaten[0])
        if len(beaten) == len(self.names) - 1:
            yield f"{leader} is ahead of every other agent, beyond chance. It beats {nearest}."
        else:
            others = [self.names[each] for each in beaten[1:]]
            also = f" It also beats {listed(others, 4)}." if others else ""
            yield f"{leader} beats {nearest}, beyond chance.{also}"

    def learners(self) -> Iterator[str]:
        """Each of the first learners, against the nearest other agents that it is told from."""
        for place in np.flatnonzero(self.is_learner)[:MOST_LINES]:
            above = np.flatnonzero(self.beats[:, place] & ~self.is_learner)[-1:]
            below = np.flatnonzero(self.beats[place] & ~self.is_learner)[:1]
            parts = [f"loses to {self.names[each]}{self.by(each, place)}" for each in above]
            parts += [f"beats {self.ahead_of(place, each)}" for each in below]
            if parts and place and len(self.names) > 2:
                yield f"The learner {self.names[place]} {', and '.join(parts)}."

    def order(self) -> Iterator[str]:
        """The table, cut wherever every agent above the cut beats every agent below it."""
        places = np.arange(len(self.names))
        last_unbeaten = np.where(self.beats, 0, places).max(axis=1)
        ends = np.flatnonzero(np.maximum.accumulate(last_unbeaten) == places) + 1
        if 2 < len(ends) <= MOST_GROUPS:
            groups = ([self.names[each] for each in group] for group in np.split(places, ends[:-1]))
            parts = (f"({listed(each)} in some order)" if each[1:] else each[0] for each in groups)
            yield f"The order is {', '.join(parts)}."

    def unsettled(self) -> list[str]:
        is_open = np.triu(~(self.beats | self.beats.T), 1)
        places = np.flatnonzero(is_open.any(axis=1))
        lines = [
            f"{self.names[place]} cannot be told apart from"
            f" {listed([self.names[each] for each in np.flatnonzero(is_open[place])])}."
            for place in places[:MOST_LINES]
        ]
        if more := int(is_open[places[MOST_LINES:]].sum()):
            lines.append(f"The same holds for {more:,} more {'pairs' if more > 1 else 'pair'}.")
        return lines

    def ahead_of(self, winner: int, loser: int) -> str:
        return self.names[loser] + self.by(winner, loser)

    def by(self, winner: int, loser: int) -> str:
        """The size of a win, unless it comes from keeping delta and not from the measure."""
        if self.breaks[winner] != self.breaks[loser]:
            return " by keeping delta"
        gap = paired_difference(self.finals[loser], self.finals[winner])
        if self.measure.is_flag:
            return f" by {with_margin(100 * abs(gap.mean), 100 * gap.margin)} points"
        return f" by {with_margin(abs(gap.mean), gap.margin)}"


def settled_and_not(tables: Tables, standings: pd.DataFrame) -> list[str]:
    if len(standings) == 1:
        return []
    comparisons = Comparisons(tables)
    settled, unsettled = comparisons.settled(), comparisons.unsettled()
    lines = [f"Settled: {settled[0]}", *settled[1:]] if settled else []
    if unsettled:
        lines += [
            f"Not settled: {unsettled[0]}",
            *unsettled[1:],
            "The brackets after a rank hold the ranks that the runs leave open.",
        ]
    close = standings.iloc[1:][~standings["distinguishable"].iloc[1:]]
    if (close["behind_leader"].abs() > close["margin"]).any():
        lines.append(
            "A difference beyond its ± is not always enough: the test also allows for few runs,"
            f" and for the luck of being first of {len(standings):,}."
        )
    return lines
