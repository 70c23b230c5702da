import datetime

import numpy as np
import pandas as pd
import pytest

from bandit_gym.data import read_rounds
from bandit_gym.errors import InputError

CLEAN = "A,B\n1,4\n2,2\n4,3\n"
CELLS = [[1, 4], [2, 2], [4, 3]]
RETURNS = [[1, -0.5], [1, 0.5]]


def with_column(name, *cells):
    return "".join(f"{a},{b}\n" for a, b in zip((name, *cells), CLEAN.split(), strict=True))


@pytest.mark.parametrize(
    ("values", "rewards"),
    [("reward", CELLS), ("loss", [[-1, -4], [-2, -2], [-4, -3]]), ("price", RETURNS)],
)
def test_values(saved, values, rewards):
    table = read_rounds(saved(CLEAN), values=values)
    assert table.names == ("A", "B")
    assert table.rewards.tolist() == rewards
    assert table.rewards.flags.c_contiguous
    assert table.forecasts is None
    assert table.truth is None


@pytest.mark.parametrize(
    "text",
    [
        with_column("", 0, 1, 2),
        with_column("Round", 1, 2, 3),
        with_column("t", 1, 2, 3),
        with_column("user_id", 907, 15, 322),
        with_column("Date", 20240301, 20240302, 20240305),
        with_column("when", "01.03.2024", "02.03.2024", "05.03.2024"),
        with_column("when", "1 Mar 2024", "2 Mar 2024", "5 Mar 2024"),
        with_column("Remarks", "checked", "", "late"),
        with_column("day", "Mon", "Tue", "Wed") + "Total,7,9\n",
        "Weekly results\n\n" + CLEAN,
        "Exported by,Ann\n\n" + CLEAN,
        "A;B\n1,0;4\n2;2,00\n4;3\n",
    ],
)
def test_form_gives_the_clean_result(saved, text):
    table = read_rounds(saved(text))
    assert (table.names, table.rewards.tolist()) == (("A", "B"), CELLS)


def test_dates_in_a_workbook_and_in_an_index(workbook):
    days = [datetime.date(2024, 3, day) for day in (1, 2, 5)]
    rows = [["when", "A", "B"]] + [[day, *row] for day, row in zip(days, CELLS, strict=True)]
    for data in workbook(Prices=rows), pd.DataFrame(CELLS, pd.to_datetime(days), ["A", "B"]):
        assert read_rounds(data).rewards.tolist() == CELLS


def test_numbers_in_a_workbook_need_no_decimal_mark(workbook):
    path = workbook(Rewards=[["A", "B"], [1.125, "2,5"], [1e-7, 12]])
    assert read_rounds(path, decimal=",").rewards.tolist() == [[1.125, 2.5], [1e-7, 12]]


def test_prices_listed_newest_first_are_turned_round(saved):
    table = read_rounds(
        saved("date,A,B\n2024-03-13,4,3\n2024-03-02,2,2\n2024-02-01,1,4\n"), values="price"
    )
    assert table.rewards.tolist() == RETURNS
    assert "newest first" in table.reading


def test_a_ticker_called_t_is_an_arm(saved):
    assert read_rounds(saved(with_column("T", 17.5, 17.25, 18))).names == ("T", "A", "B")


def test_truth_in_every_form(saved):
    column = read_rounds(saved(with_column("load", 2, 2, 1)), truth="Load")
    assert column.rewards.tolist() == [[-1, -4], [0, 0], [-9, -4]]
    assert (column.forecasts.tolist(), column.truth.tolist()) == (CELLS, [2, 2, 1])
    path = saved(",x\n0,2\n1,2\n2,1\n", name="truth.csv")
    values = [2, 2, 1]
    for truth in path, str(path), values, np.array(values), pd.Series(values), pd.DataFrame(values):
        assert read_rounds(saved(CLEAN), truth=truth).digest == column.digest


def test_truth_file_of_decimal_commas(saved):
    truth = saved("x\n1,5\n2,5\n", name="truth.csv")
    assert read_rounds(saved("A;B\n1,5;2\n2;3\n"), truth=truth).truth.tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "message", "settles"),
    [
        ("1,4\n2,2\n4,3\n", "row 1 looks like data", {"header": False}),
        ("2023,2024\n1,4\n2,2\n4,3\n", "header=1", {"header": 1}),
        (CLEAN + "7,9\n", "row 5 holds the sums", {"drop_rows": 5}),
        ("A,B,Total\n1,4,5\n2,2,4\n4,3,7\n", "drop='Total'", {"drop": "Total"}),
        (with_column("year", 2023, 2023, 2024), "drop='year'.*keep='year'", {"drop": "year"}),
        (with_column("A", 5, 1, 3), "columns 1 and 2 are both called 'A'", {"drop": 1}),
        (with_column("C", 5, "", 3), "row 3, column 'C' is empty.*drop='C'", {"drop": ["C"]}),
    ],
)
def test_message_names_the_argument_that_settles_it(saved, text, message, settles):
    with pytest.raises(InputError, match=message):
        read_rounds(saved(text))
    assert read_rounds(saved(text), **settles).rewards.tolist() == CELLS


def test_a_column_that_counts_the_rows_needs_a_word(saved):
    path = saved("game,A\n" + "".join(f"{row},0.5\n" for row in range(6)))
    with pytest.raises(InputError, match="counts the rows"):
        read_rounds(path)
    assert read_rounds(path, keep="game").names == ("game", "A")


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("A,B\n1,2\n3,0\n", {"values": "price"}, "row 3, column 'B' holds a price of 0"),
        ("A,B\n1,2\n", {"values": "price"}, "two rows of prices"),
        ("A,B\n12.000,950\n900,11.500\n", {}, "decimal=','"),
        ("A,B\nx,u\nz,w\n", {}, "no column of numbers"),
        (CLEAN, {"values": "prices"}, "values must be one of"),
        (CLEAN, {"truth": "C"}, "names no column"),
        (CLEAN, {"truth": "missing.csv"}, "no file 'missing.csv'"),
        (CLEAN, {"truth": [1, 2]}, "3 rows of forecasts, but truth= has 2 values"),
        (CLEAN, {"truth": CELLS}, "one number for each row"),
        (CLEAN, {"truth": [1, 2, 1e200]}, "past the limit"),
        ("A\n1e-300\n1e99\n", {"values": "price"}, "overflow"),
        (CLEAN, {"truth": "A", "values": "loss"}, "does not apply"),
    ],
)
def test_refused(saved, text, arguments, message):
    with pytest.raises(InputError, match=message):
        read_rounds(saved(text), **arguments)


@pytest.mark.parametrize(
    "times",
    [
        ("date", "05/03/2024", "28/03/2024", "02/04/2024"),
        ("date", "03/05/2024", "03/28/2024", "04/02/2024"),
        ("date", "05.03.24", "28.03.24", "02.04.24"),
        ("date", "2024-03-05", "2024-03-28", "2024-04-02"),
        ("date", "2024-03-01", "", "2024-03-05"),
        ("date", "5 Mar 2024", "28 Mar 2024", "2 Apr 2024"),
        ("date", 45001, 45002, 45005),
        ("year", 2022, 2023, 2024),
        ("month", "Dec-23", "Jan-24", "Feb-24"),
        ("date,time", "2024-03-01,10:00", "2024-03-01,11:00", "2024-03-01,12:00"),
        ("time,date", "16:00,2024-03-01", "15:00,2024-03-02", "14:00,2024-03-03"),
    ],
    ids=str,
)
def test_prices_give_the_same_returns_in_either_order(saved, times):
    header, *rows = with_column(*times).splitlines()
    for ordered in rows, rows[::-1]:
        path = saved("\n".join([header, *ordered]))
        assert read_rounds(path, values="price").rewards.tolist() == RETURNS


def test_a_totals_row_does_not_hide_the_order_of_prices(saved):
    path = saved("date,A,B\n2024-03-03,4,3\n2024-03-02,2,2\n2024-03-01,1,4\nTotal,7,9\n")
    assert read_rounds(path, values="price").rewards.tolist() == RETURNS


@pytest.mark.parametrize(
    "dates",
    [("2024-03-05", "2024-03-01", "2024-03-02"), ("01/03/2024", "02/02/2024", "03/01/2024")],
)
def test_prices_in_no_clear_order_are_refused(saved, dates):
    path = saved(with_column("date", *dates))
    with pytest.raises(InputError, match=r"forwards or backwards.*drop='date'"):
        read_rounds(path, values="price")
    assert read_rounds(path, values="price", drop="date").rewards.tolist() == RETURNS


def test_dates_that_cannot_be_read_are_pointed_out(saved):
    path = saved(with_column("Datum", "5. März 2024", "4. März 2024", "1. März 2024"))
    assert "taken as oldest first" in read_rounds(path, values="price").reading


def test_truth_must_have_the_dates_of_the_forecasts(saved):
    path = saved("date,A\n2024-03-01,1\n2024-03-02,2\n")
    truth = saved("date,y\n2024-03-02,2\n2024-03-01,1\n", name="truth.csv")
    with pytest.raises(InputError, match=r"row 2, column 'date'.*is dated '2024-03-02'"):
        read_rounds(path, truth=truth)
    assert read_rounds(path, truth=truth, drop="date").rewards.tolist() == [[-1], [-1]]
    truth = saved("date,y\n2024-03-01,1\n2024-03-02,2\n", name="truth.csv")
    assert not read_rounds(path, truth=truth).rewards.any()
