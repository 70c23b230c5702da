"""Workbooks as a person sees them, totals under any name, and a warehouse's formats."""

import gzip
import io
import json
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
import xlwt
from odfdo import Cell, Document, Table
from support import ROOT

from bandit_gym import InputError, compare, evaluate
from bandit_gym.data import read_arms, read_rounds
from bandit_gym.data.files import limits

TABLES = Path(__file__).with_name("tables")
ROWS = [["variant", "visitors", "conversions"], ["A", 1000, 50], ["B", 900, 60]]
CSV = "variant,visitors,conversions\nA,1000,50\nB,900,60\n"


@pytest.mark.parametrize(
    ("name", "arguments", "pulls", "told"),
    [
        ("rollup.csv", {}, [5021, 5047, 5096], "3 totals rows (date='NULL')"),
        ("overall_arm.csv", {}, [3143, 3079, 3187], "totals rows (variant='$overall')"),
        ("segment_all.csv", {"repeats": "add"}, [2500, 2500], "totals rows (device='All')"),
        ("new_year.csv", {"trials": "cum_users", "successes": 4}, [3000, 2940], "on 6 days"),
        ("dates_once.csv", {}, [4170, 4165, 4191], "each 'date' holding until the next"),
        ("merged_cells.xlsx", {}, [2850, 2930], ""),
        ("hidden_sheet.xlsx", {}, None, "A row per arm"),
        ("comma_in_header.csv", {"reward": 2}, [1, 1], "separated by semicolons"),
        ("postgres_booleans.csv", {}, [10, 10], "A row per pull"),
    ],
)
def test_small_tables(name, arguments, pulls, told):
    table = read_arms(TABLES / name, **arguments)
    assert pulls in (None, table.pulls.tolist())
    assert told in table.reading


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("uncomputed_formula.xlsx", {}, "cell C3 .* formula that was saved without its value"),
        ("error_cell.ods", {"empty": 0}, "cell C3 .* '#DIV/0!'"),
    ],
)
def test_small_tables_that_are_refused(name, arguments, message):
    with pytest.raises(InputError, match=f"^(?!.*drop_rows).*{message}"):
        read_arms(TABLES / name, **arguments)


def test_arms_that_sum_to_a_third_on_one_day_or_only_in_all_are_arms(saved):
    head = "date,variant,n,wins\n1,A,200,10\n1,B,100,4\n1,C,100,6\n"
    assert len(read_arms(saved(f"{head}2,A,190,9\n2,B,98,5\n2,C,97,6\n")).names) == 3
    shifted = head.replace("200,10", "205,11") + "2,A,190,10\n2,B,98,5\n2,C,97,6\n"
    assert len(read_arms(saved(shifted)).names) == 3


def test_totals_that_some_days_lack_or_whose_labels_differ(saved):
    days = ["2024-03-01,A,100,5", "2024-03-01,B,110,6", "2024-03-02,A,90,5", "2024-03-02,B,95,7"]
    both = ["2024-03-01,both,210,11", "2024-03-02,both,185,12"]
    weeks = ["Week 1,A,190,10", "Week 1,B,205,13", "Week 2,A,80,4", "Week 2,B,85,3"]
    for totals in (both, weeks):
        rows = ["date,variant,n,wins", *days, "2024-03-08,A,80,4", "2024-03-08,B,85,3", *totals]
        assert read_arms(saved("\n".join(rows))).pulls.tolist() == [270, 290]


def test_a_total_of_distinct_visitors_is_refused(saved):
    rows = "All,A,190,9\nAll,B,185,8\nweb,A,100,5\nweb,B,100,4\napp,A,100,4\napp,B,100,4\n"
    with pytest.raises(InputError, match=r"called 'All'.*drop_rows=\[2, 3\]"):
        read_arms(saved(f"device,variant,n,wins\n{rows}"), repeats="add")


def test_totals_with_no_label_are_refused(saved):
    rows = "A,10,1\nA,20,2\nA,35,1\nA,65,4\nB,10,1\nB,15,2\nB,30,3\nB,55,6\n"
    with pytest.raises(InputError, match=r"drop_rows=\[5, 9\]"):
        read_arms(saved(f"variant,n,wins\n{rows}"), repeats="add")


def test_totals_of_rounded_means_and_of_columns(saved):
    rows = (
        "1,A,10,1.11,2\n1,B,20,2.22,2\n1,x,30,1.85,2\n2,A,13,1.5,2\n2,B,8,2.01,2\n2,x,21,1.69,2\n"
    )
    assert read_arms(saved(f"day,arm,n,mean,variance\n{rows}")).names == ("A", "B")
    with pytest.raises(InputError, match=r"sums up the other columns.*drop='C'"):
        read_rounds(saved("A,C,B\n1,5,4\n2,4,2\n9,10,1\n"))


def xls(path, last):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    book.add_sheet("Old").write(0, 1, "x")
    book.get_sheet(1).write(0, 0, "y")
    book.get_sheet(1).visibility = 1
    for (row, place), cell in np.ndenumerate(np.array(ROWS, object)):
        if (row, place) != (2, 2):
            sheet.write(row, place, cell)
    if last == "error":
        sheet.row(2).set_cell_error(2, "#DIV/0!")
    else:
        sheet.write(2, 2, xlwt.Formula("30+30") if last == "formula" else 60)
    sheet.row(1).hidden = True
    book.save(path)


def xlsx(path, last):
    with xlsxwriter.Workbook(path) as book:
        sheet, old = book.add_worksheet(), book.add_worksheet()
        for row, cells in enumerate(ROWS):
            sheet.write_row(row, 0, cells)
            old.write_row(row, 0, cells)
        sheet.write_formula(2, 2, "=30+30", None, {"error": "#DIV/0!", "formula": 0}.get(last, 60))
        sheet.set_row(1, options={"hidden": True})
        old.hide()


def ods(path, last):
    (book := Document("spreadsheet")).body.clear()
    book.body.append(sheet := Table("S"))
    sheet.set_values(ROWS)
    cells = {"error": Cell("#DIV/0!", formula="of:=1/0"), "formula": Cell(formula="of:=30+30")}
    sheet.set_cell("C3", cells.get(last, Cell(60)))
    sheet.get_elements("table:table-row")[1].set_attribute("table:visibility", "filter")
    book.save(path)


@pytest.mark.parametrize("save", [xls, xlsx, ods])
def test_faults_and_hidden_rows_in_each_kind_of_workbook(tmp_path, save):
    path = tmp_path / f"table.{save.__name__}"
    save(path, "value")
    table = read_arms(path)
    assert table.counts.tolist() == [950, 50, 840, 60]
    assert "including 1 hidden or filtered row" in table.reading
    for last, fault in (("error", "'#DIV/0!'"), ("formula", "without its value")):
        save(path, last)
        with pytest.raises(InputError, match=f"cell C3 .*{fault}"):
            read_arms(path, empty=0)


def test_a_merged_cell_in_ods(tmp_path):
    (book := Document("spreadsheet")).body.clear()
    book.body.append(sheet := Table("S"))
    sheet.set_values([["arm", "reward"], ["A", 1], [None, 0], ["B", 1]])
    sheet.set_span("A2:A3")
    book.save(tmp_path / "table.ods")
    assert read_arms(tmp_path / "table.ods").pulls.tolist() == [2, 1]


def test_a_formula_whose_value_is_0(workbook):
    """Only a workbook that asks to be calculated on opening holds zeros that are no values."""
    book = openpyxl.load_workbook(path := workbook(Data=ROWS))
    book.calculation.fullCalcOnLoad = False
    book["Data"]["C3"] = "=1-1"
    book.save(path)
    with pytest.raises(InputError, match="without its value"):
        read_arms(path)


def test_standard_input(command, monkeypatch):
    for words in (["advise", "-"], ["train", "--data", "-", "--agents", "ucb", "--no-compile"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
        size = ["--runs", 2, "--horizon", 9, "--jobs", 1] * (words[0] == "train")
        status, printed, errors = command(*words, *size)
        assert status == 0, errors
        assert "2 rows of standard input" in printed


def test_every_argument_that_takes_a_table(tmp_path):
    log, policy = (
        pd.read_csv(ROOT / f"examples/{name}.csv") for name in ("decision_log", "by_device")
    )
    expected = evaluate(log, {"p": policy}).summary
    policy["remarks"] = ["as agreed on 3 May", None]
    policy.to_parquet(path := tmp_path / "policy.parquet")
    for given in (pl.from_pandas(policy), pa.Table.from_pandas(policy), str(path)):
        assert evaluate(pl.from_pandas(log), {"p": given}).summary.equals(expected)
    forecasts, truth = pl.DataFrame({"a": [1.5, 2], "b": [3.0, 1.5]}), pd.DataFrame({"y": [1.0, 3]})
    truth.to_json(path := tmp_path / "truth.jsonl", orient="records", lines=True)
    for given in (pl.from_pandas(truth), pa.Table.from_pandas(truth), str(path), pl.Series([1, 3])):
        assert read_rounds(forecasts, truth=given).truth.tolist() == [1, 3]
    table = {"data": pl.read_csv(CSV.encode()), "horizon": 9}
    compare("Bandit-Data-v0", ["ucb"], env_kwargs=table, runs=2, compile=False, out=tmp_path / "r")
    assert (
        json.loads((tmp_path / "r/experiment.json").read_text())["env_kwargs"]["data"]
        == "<DataFrame>"
    )


def test_decimals_and_long_ids_keep_their_digits():
    table = pa.table({"arm": [2**60, 2**60 + 1] * 2, "reward": [Decimal("1.500"), Decimal(2)] * 2})
    assert read_arms(table).means.tolist() == [1.5, 2]


def test_a_missing_library_is_named(saved, monkeypatch):
    path = saved(pd.read_csv(io.StringIO(CSV)).to_parquet())
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        read_arms(path)


@pytest.mark.parametrize("unit", ["bytes", "rows"])
def test_limits_hold_for_the_unpacked_data(saved, monkeypatch, unit):
    log = pd.DataFrame({"arm": np.arange(10_000), "reward": 0})
    monkeypatch.setitem(limits.LIMITS, unit, 50_000 if unit == "bytes" else 5000)
    for content in (
        gzip.compress(log.to_csv().encode()[:60_000]),
        log.to_parquet(compression="brotli"),
    ):
        with pytest.raises(InputError, match=f"{unit}; the limit is"):
            read_arms(saved(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "cannot be opened"),
        (b"PAR1 broken PAR1", "cannot be opened as Parquet"),
        (b'[{"arm": "A", ', "no list of rows in JSON"),
        (b"[]", "is empty"),
        (b'{"data": [{"arm": "A", "reward": 1}]}', "Its columns are 'data'"),
    ],
)
def test_damaged_files(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(content))
