"""How the RL learners' regret grows, and how often they settle on a wrong arm.

The arms are Gaussian with unit variance, and the last is better than the others by one gap.
"""

import importlib.util
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bandit_gym.errors import INSTALL
from bandit_gym.inference.estimates import Estimate, mean_of, share_above, share_of, slope_of
from bandit_gym.protocol import Floats, Ints
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import MissingLibrary, Study, finals

CLASSICS, PRESETS = ["ucb", "thompson"], ["ppo", "a2c", "dqn"]
LIBRARY = {name: f"{name}(preset='library')" for name in PRESETS}
SETTLED_SHARE = 0.9


class Case(NamedTuple):
    horizon: int
    arms: int = 2
    gap: float = 0.5


class Outcome(NamedTuple):
    """A value for each run."""

    regrets: Floats
    settled: Floats


class Outcomes(dict[tuple[str, Case], Outcome]):
    """By agent and case, each played when it is first asked for."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def __missing__(self, key: tuple[str, Case]) -> Outcome:
        study, (agent, case) = self.study, key
        agents, runs = CLASSICS + PRESETS, 200
        if agent not in agents:  # The library's hidden layers make a run far dearer.
            agents, runs = list(LIBRARY.values()), study.size(30, 20)
        means = [0.0] * (case.arms - 1) + [case.gap]
        race = study.race("Gaussian", agents, runs, record=True, means=means, horizon=case.horizon)
        for each in agents:
            settled = settled_wrongly(race.actions[each], case.arms)
            self[each, case] = Outcome(finals(race, each), settled)
        return self[key]

    def regret(self, agent: str, case: Case) -> Estimate:
        return mean_of(self[agent, case].regrets)


def run(study: Study) -> Iterator[Claim]:
    if importlib.util.find_spec("stable_baselines3") is None:
        raise MissingLibrary(f"this study needs stable-baselines3: run {INSTALL['rl']}")
    base, played = Case(study.size(2000, 300)), Outcomes(study)
    horizons = {T: Case(T) for T in study.size([500, 2000, 8000], [300, 3000])}
    arms = {n: base._replace(arms=n) for n in study.size([2, 8, 32], [2, 8])}
    gaps = {gap: base._replace(gap=gap) for gap in study.size([0.1, 0.25, 0.5, 1], [0.1, 0.5])}
    yield from library_defaults(played, base)
    yield from settling(played, base, gaps[min(gaps)])
    yield from growth(played, horizons, arms)

    chart = study.new_chart("RL learners on Gaussian arms, of which one is better", 3, rows=2)
    sweeps: list[tuple[str, str, dict[Any, Case]]] = [
        (f"2 arms, gap {base.gap}", "horizon T", horizons),
        (f"{base.horizon:,} pulls, gap {base.gap}", "arms", arms),
        (f"{base.horizon:,} pulls, 2 arms", "gap", gaps),
    ]
    styles = {name: f"{name} -" for name in CLASSICS + PRESETS}
    styles |= study.size({agent: f"{name} :" for name, agent in LIBRARY.items()}, {})
    for title, x, cases in sweeps:
        chart.panel(f"regret: {title}", x, "regret", log="xy")
        for agent, style in styles.items():
            chart.measured(agent, {at: played.regret(agent, cases[at]) for at in cases}, style)
    for title, x, cases in sweeps:
        chart.panel(f"settled on a wrong arm: {title}", x, "share of runs", log="x")
        for agent, style in styles.items():
            shares = {at: share_of(played[agent, cases[at]].settled) for at in cases}
            chart.measured(agent, shares, style)


def library_defaults(played: Outcomes, base: Case) -> Iterator[Claim]:
    random_pull = base.gap / 2
    text = "the library's ppo plays at random, since it first learns after 2,048 pulls"
    yield check(text, played.regret(LIBRARY["ppo"], base), "=", random_pull * base.horizon)
    # It plays 100 random pulls, and its chance of exploring falls to 0.05 over a tenth of the run.
    rounds = np.arange(base.horizon)
    explored = np.where(rounds < 100, 1, np.interp(rounds, [0, base.horizon / 10], [1, 0.05])).sum()
    text = "the library's dqn pays at least for its random pulls, a fixed share of a long run"
    yield check(text, played.regret(LIBRARY["dqn"], base), "≥", random_pull * explored)
    saved = {
        name: log_ratio(played[LIBRARY[name], base].regrets, played[name, base].regrets)
        for name in PRESETS
    }
    text = "each preset has less regret than the library's defaults, in the mean of its logarithm"
    yield check_each(text, saved, ">", 0, "{}")


def settling(played: Outcomes, base: Case, hardest: Case) -> Iterator[Claim]:
    shares = {name: share_of(played[name, base].settled) for name in PRESETS}
    text = f"at a gap of {base.gap}, a preset settles on the wrong arm in at most 2% of runs"
    yield check_each(text, shares, "≤", 0.02, "{}")
    text = f"at a gap of {hardest.gap}, dqn does settle on it in some runs"
    yield check(text, share_of(played["dqn", hardest].settled), ">", 0)


def growth(played: Outcomes, horizons: dict[int, Case], arms: dict[int, Case]) -> Iterator[Claim]:
    def slopes(cases: dict[int, Case]) -> dict[str, Estimate]:
        return {
            name: slope_of({at: played.regret(name, case) for at, case in cases.items()})
            for name in PRESETS
        }

    text = "a preset's regret grows no faster than the number of wrong arms"
    yield check_each(text, slopes({n - 1: case for n, case in arms.items()}), "≤", 1, "{}")
    text = "a preset's regret grows no faster than √T"
    yield check_each(text, slopes(horizons), "≤", 0.5, "{}")
    longest = horizons[max(horizons)]
    behind = {
        name: share_above(played[name, longest].regrets - played["thompson", longest].regrets, 0)
        for name in PRESETS
    }
    text = "at the longest horizon, each preset has more regret than thompson in most runs"
    yield check_each(text, behind, ">", 0.5, "{}")


def settled_wrongly(actions: Ints, n_arms: int) -> Floats:
    """1 for each run in which one wrong arm has nine in ten of the last quarter's pulls."""
    late = actions[:, -(actions.shape[1] // 4) :]
    shares = np.array([(late == arm).mean(axis=1) for arm in range(n_arms - 1)])
    return np.asarray(shares.max(axis=0) >= SETTLED_SHARE, float)


def log_ratio(first: Floats, second: Floats) -> Estimate:
    """Of independent samples. Without logarithms, a few settled runs would swamp the error."""
    above, below = mean_of(np.log(first)), mean_of(np.log(second))
    return Estimate(above.value - below.value, float(np.hypot(above.error, below.error)))
