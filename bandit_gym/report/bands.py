"""The band around a curve, and the interval around a final value."""

import numpy as np
import pandas as pd

from bandit_gym.engine.measures import Measure
from bandit_gym.errors import InputError
from bandit_gym.inference.intervals import margin, share_interval
from bandit_gym.protocol import Floats
from bandit_gym.race.plan.run_curves import MOST_KEPT, kept_checkpoints, numbers_kept
from bandit_gym.race.results.standings import rows_by_name
from bandit_gym.race.results.tables import Tables, interval_of
from bandit_gym.report.choices import Band, Series


def with_band(title: str, band: Band, shape: str) -> str:
    """An axis's label, which says what the bands or intervals are."""
    if isinstance(band, tuple):
        return f"{title}, mean and {100 * band[0]:g}% to {100 * band[1]:g}% of runs"
    return f"{title}, mean and 95% {shape}" if band else f"{title}, mean"


def band_for(measure: Measure, band: Band) -> Band:
    """The band that the measure can have. A share of rounds is kept without its error."""
    if isinstance(band, tuple) and (measure.is_flag or measure.is_share):
        why = "is 0 or 1 in each run" if measure.is_flag else "is kept only as a mean"
        raise InputError(f"{measure.name} {why}, so it has no quantile band; leave band out")
    return None if measure.is_share else band


def curve_band(
    tables: Tables, series: Series, curve: pd.DataFrame, measure: Measure, band: Band
) -> Floats:
    """Three rows: rounds, and the band's two ends there."""
    rounds, runs = curve["round"].to_numpy(), series.row["runs"]
    if isinstance(band, tuple):
        if series.agent["name"] not in tables.run_curves:
            raise InputError(why_no_quantiles(tables, series))
        values = tables.run_curves[series.agent["name"]][measure.name]
        return np.vstack([rounds[kept_checkpoints(len(rounds))], np.quantile(values, band, axis=0)])
    return mean_band(curve, measure, runs)


def mean_band(curve: pd.DataFrame, measure: Measure, runs: int) -> Floats:
    """The same for the 95% interval of the mean."""
    rounds, means = curve["round"].to_numpy(), curve[measure.name].to_numpy()
    if measure.is_flag:
        hits, places = np.unique(np.rint(means * runs).astype(int), return_inverse=True)
        ends = np.array([share_interval(each, runs) for each in hits])
        return np.vstack([rounds, ends[places].T])
    half_width = margin(curve[measure.error].to_numpy(), runs)
    return np.vstack([rounds, means - half_width, means + half_width])


def why_no_quantiles(tables: Tables, series: Series) -> str:
    agents = tables.experiment["agents"]
    numbers = sum(numbers_kept(a["runs"], a.get("checkpoints", 1), tables.measures) for a in agents)
    if numbers > MOST_KEPT:
        return (
            f"a quantile band needs each run's curve. Here those would take {numbers:,} numbers,"
            f" and a race keeps at most {MOST_KEPT:,}; race fewer agents or runs at a time, or"
            " leave band out"
        )
    return (
        f"a quantile band needs each run's curve, and these results lack those of {series.name!r}:"
        " some runs were stored without them, or the folder's batches are gone or changed. Race"
        " again into a new folder, or leave band out"
    )


def final_intervals(
    tables: Tables, every: list[Series], measure: Measure, band: Band
) -> list[tuple[float, float]]:
    if isinstance(band, tuple):
        runs = rows_by_name(tables.runs, tables.experiment)
        finals = (runs[each.agent["name"]][measure.name] for each in every)
        return [tuple(np.quantile(each, band)) for each in finals]
    return [interval_of(measure, each.row) if band else (np.nan, np.nan) for each in every]
