"""A sampler that chooses when to stop breaks the fixed-count bound, and keeps the peeling one."""

from collections.abc import Iterator

import numpy as np

from bandit_gym import theory
from bandit_gym.inference.estimates import mean_of, share_of
from bandit_gym.studies.claims import Claim, check, check_each
from bandit_gym.studies.study import Study

BETA, DELTA, BLOCK = 2.0, 0.05, 500


def run(study: Study) -> Iterator[Claim]:
    marks = np.array(study.size([30, 100, 300, 1000, 3000, 10_000], [100, 1000]))
    last, counts = int(marks[-1]), np.arange(1, marks[-1] + 1)
    too_many = np.ceil([S * (0.5 + theory.peeling_radius(S, BETA, DELTA)) for S in counts])

    # Toss fair coins. By each mark: the count at which the sampler has stopped, and its heads.
    blocks = []
    for _ in range(study.size(40_000, 30_000) // BLOCK):
        heads = study.rng.integers(2, size=(BLOCK, last), dtype=bool).cumsum(axis=1, dtype=np.int16)
        crosses = heads >= too_many
        first = np.where(crosses.any(axis=1), crosses.argmax(axis=1) + 1, last)
        stops = np.minimum(first[:, None], marks)
        blocks.append([stops, np.take_along_axis(heads, stops - 1, axis=1), heads[:, marks - 1]])
    stops, heads_at_stop, heads_at_mark = np.concatenate(blocks, axis=1)

    rate = 2 / np.sqrt(last)
    growth = theory.hoeffding_mgf_bound(rate, 1.0) ** stops
    means, adaptive, fixed = (
        {int(t): measure(column) for t, column in zip(marks, values.T, strict=True)}
        for measure, values in (
            (mean_of, np.exp(rate * (heads_at_stop - stops / 2)) / growth),
            (share_of, heads_at_stop >= too_many[stops - 1]),
            (share_of, heads_at_mark >= too_many[marks - 1]),
        )
    )
    exact = {t: theory.crossing_chance(t, BETA, DELTA) for t in means}
    peeled = {t: theory.peeling_bound(t, BETA, DELTA) for t in means}

    title = f"Stopping at the first crossing: fair coins, β = {BETA:g}, δ = {DELTA}"
    chart = study.new_chart(title)
    chart.panel(f"the supermartingale at the stop, λ = {rate:.2g}", "round t", "mean", log="x")
    chart.measured("exp(λ Σ(X - ½) - λ²S/8)", means, "blue")
    chart.predicted("its bound", dict.fromkeys(means, 1.0))
    chart.panel("the mean is a radius too high", "round t", "chance", log="xy")
    chart.measured("adaptive count", adaptive, "orange none")
    chart.measured("fixed count", fixed, "blue none")
    chart.predicted("adaptive, exact", exact, "black")
    chart.predicted("fixed-count bound, δ^β", dict.fromkeys(means, DELTA**BETA), "grey dotted")
    chart.predicted("peeling bound", peeled)

    yield check_each("the supermartingale's mean is at most 1", means, "≤", 1, "t = {}")
    yield check_each("a fixed count keeps the bound δ^β", fixed, "≤", DELTA**BETA, "t = {}")
    yield check("the adaptive sampler breaks it", adaptive[last], ">", DELTA**BETA)
    yield check("it crosses as often as computed", adaptive[last], "=", exact[last])
    yield check_each("it keeps the peeling bound", adaptive, "≤", peeled, "t = {}")
