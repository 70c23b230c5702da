"""A random table, saved in any of these ways, gives its own counts or a refusal, and no others."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from odfdo import Document, Table

from bandit_gym import InputError
from bandit_gym.data import read_arms

NAMES = [
    "A",
    "old",
    "Home | Buy",
    "red, big",
    "it's new",
    "50% off; today",
    "Café",
    'say "hi"',
    "NA",
]
COUNTS = ["visitors", "conversions"]
LABELS = ["NULL", "", "-", "(All)", "Total", "$overall", "zzz", "1970-01-01"]


@st.composite
def tables(draw):
    """Clean daily counts, from a start that may lie just before the new year."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    arms = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    start = draw(st.sampled_from(["2024-02-26", "2024-12-29", "2025-03-08"]))
    days = pd.date_range(start, periods=draw(st.integers(2, 7))).strftime("%Y-%m-%d")
    table = pd.MultiIndex.from_product([days, arms], names=["date", "variant"]).to_frame(
        index=False
    )
    table["visitors"] = rng.integers(500, 3000, len(table))
    return table.assign(conversions=rng.binomial(table["visitors"], 0.05))


def as_csv(table, **how):
    return table.to_csv(index=False, **how).encode()


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(file, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("export/table.csv", content)


def as_xls(table, file):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for (row, place), cell in np.ndenumerate(np.vstack([table.columns, table.astype(object)])):
        sheet.write(row, place, cell)
    book.save(file)


def as_ods(table, file):
    (book := Document("spreadsheet")).body.clear()
    book.body.append(sheet := Table("S"))
    sheet.set_values([list(table.columns), *table.astype(object).to_numpy().tolist()])
    book.save(file)


def rolled_up(table, label, *keys):
    """With the sums for each tuple of keys, as SQL's GROUPING SETS gives them."""
    sums = [
        table.groupby(list(each) or (lambda _: 0), as_index=not each)[COUNTS].sum() for each in keys
    ]
    return as_csv(pd.concat([table, *sums]).fillna(label))


def by_device(table, label):
    phone = table.assign(device="phone", **{name: table[name] // 3 for name in COUNTS})
    rest = table.assign(device="desk", **{name: table[name] - phone[name] for name in COUNTS})
    return as_csv(pd.concat([table.assign(device=label), phone, rest])), {"repeats": "add"}


def running(table, form):
    sums = table.groupby("variant")[COUNTS].cumsum()
    dates = pd.to_datetime(table["date"]).dt.strftime(form)
    return as_csv(table.assign(date=dates, **sums)[::-1]), {"cumulative": True}


def as_log(table, yes="1", no="0", times=lambda dates: dates):
    log = table.loc[table.index.repeat(table["visitors"])]
    won = log.groupby(level=0).cumcount() < log["conversions"]
    found = {"seen": times(pd.to_datetime(log["date"])), "variant": log["variant"]}
    return pd.DataFrame(found | {"converted": np.where(won, yes, no)}).reset_index(drop=True)


def once(cells):
    return cells.mask(cells.duplicated())


def serial(dates):
    return (pd.to_datetime(dates) - pd.Timestamp("1899-12-30")).dt.days


WAYS = {
    "semicolons": lambda t, _: as_csv(t, sep=";"),
    "tabs in UTF-16": lambda t, _: t.to_csv(index=False, sep="\t").encode("utf-16"),
    "bars in cp1252": lambda t, _: t.to_csv(index=False, sep="|").encode("cp1252"),
    "all in quotes": lambda t, _: as_csv(t, sep=";", quoting=csv.QUOTE_ALL),
    "a title": lambda t, _: b"Spring test, week 1\n\n" + as_csv(t, sep=";"),
    "gzip": lambda t, _: gzip.compress(as_csv(t)),
    "bzip2": lambda t, _: bz2.compress(as_csv(t)),
    "xz": lambda t, _: lzma.compress(as_csv(t)),
    "zstd": lambda t, _: pa.compress(as_csv(t), "zstd", asbytes=True),
    "zip": lambda t, _: written(lambda file: zipped(file, as_csv(t))),
    "Parquet": lambda t, _: t.assign(date=pd.to_datetime(t["date"]).dt.date).to_parquet(),
    "Parquet with an index": lambda t, _: t.set_index(["date", "variant"]).to_parquet(),
    "JSON rows": lambda t, _: t.to_json(orient="records", indent=2).encode(),
    "JSON columns": lambda t, _: t.to_json().encode() + b"\n",
    "JSON Lines of text": lambda t, _: t.astype(str).to_json(orient="records", lines=True).encode(),
    "Polars": lambda t, _: pl.from_pandas(t),
    "Arrow": lambda t, _: pa.Table.from_pandas(t),
    "merged dates": lambda t, _: written(t.set_index(["date", "variant"]).to_excel),
    "merged arms": lambda t, _: written(t.set_index(["variant", "date"]).sort_index().to_excel),
    "xls": lambda t, _: written(lambda file: as_xls(t, file)),
    "ods": lambda t, _: written(lambda file: as_ods(t, file)),
    "dates once": lambda t, _: as_csv(t.assign(date=once(t["date"]))),
    "serial dates": lambda t, _: as_csv(
        t.assign(date=serial(t["date"])).rename(columns={"date": "x"})
    ),
    "totals by arm": lambda t, label: rolled_up(t, label, ["variant"]),
    "totals by day": lambda t, label: rolled_up(t, label, ["date"]),
    "a grand total": lambda t, label: rolled_up(t, label, []),
    "a rollup by day": lambda t, label: rolled_up(t, label, ["date"], []),
    "a rollup by arm": lambda t, label: rolled_up(t, label, ["variant"], []),
    "a cube": lambda t, label: rolled_up(t, label, ["date"], ["variant"], []),
    "a segment of all": by_device,
    "running, as Dec 29": lambda t, _: running(t, "%b %d"),
    "running, as 29/12": lambda t, _: running(t, "%d/%m"),
    "t and f": lambda t, _: as_csv(as_log(t, "t", "f")),
    "WAHR and FALSCH": lambda t, _: as_csv(as_log(t, "WAHR", "FALSCH"), sep=";"),
    "a log with serial times": lambda t, _: as_log(t, times=lambda dates: serial(dates) + 0.6),
    "a log with dates once": lambda t, _: as_csv(as_log(t, times=once)),
    # In Havana, 9 March 2025 began at one o'clock.
    "a log in Havana": lambda t, _: as_log(
        t, times=lambda dates: (dates + pd.Timedelta(hours=22)).dt.tz_localize("America/Havana")
    ),
}
# One row is too little to be sure of, unless its label says what it is.
MAY_BE_REFUSED = {"a grand total": "totals row"}


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(table=tables(), label=st.sampled_from(LABELS))
def test_the_counts_are_the_clean_tables(saved, way, table, label):
    made = WAYS[way](table, label)
    data, arguments = made if isinstance(made, tuple) else (made, {"cumulative": False})
    try:
        found = read_arms(saved(data) if isinstance(data, bytes) else data, **arguments)
    except InputError as error:
        if MAY_BE_REFUSED.get(way, "\0") in str(error):
            return
        raise
    by_day = table.pivot(index="date", columns="variant")
    for name, cells in zip(
        COUNTS, [found.days.pulls, found.days.pulls * found.days.means], strict=True
    ):
        expected = by_day[name][list(found.names)].to_numpy().tolist()
        assert sorted(cells.round().tolist()) == sorted(expected)
    assert found.pulls.sum() == table["visitors"].sum()
