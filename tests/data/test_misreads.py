"""Cells that pass for data and are not, beside the honest data that resembles them."""

import pandas as pd
import pytest

from bandit_gym.data import read_arms, read_examples, read_rounds
from bandit_gym.errors import InputError

HEADER = "variant,visitors,conversions\n"
CLEAN = pd.DataFrame({"a": [0.1, 0.3, 0.2, 0.5], "b": [0.2, 0.1, 0.2, 0.1]})
UNIX = [1700000000, 1700000061, 1700000125, 1700000300]
DATES = [20240105, 20240108, 20240109, 20240112]
IDS = [10442, 93811, 20417, 55120]


def beside(name, cells):
    return pd.DataFrame({name: cells}).join(CLEAN)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("ts", UNIX), ("created_at", [t * 1000 for t in UNIX]), ("when", DATES), ("x", DATES)],
)
def test_times_are_left_out(saved, name, cells):
    table = beside(name, cells)
    assert read_rounds(saved(table.to_csv(index=False))).digest == read_rounds(CLEAN).digest
    assert read_examples(table, label="b").feature_names == ("a",)
    newest_first = read_rounds(table[::-1], values="price")
    assert newest_first.digest == read_rounds(CLEAN, values="price").digest


@pytest.mark.parametrize(("name", "cells"), [("customer", IDS), ("x", IDS), ("x", UNIX)])
@pytest.mark.parametrize(
    ("read", "given"),
    [(read_rounds, {}), (read_rounds, {"values": "price"}), (read_examples, {"label": "b"})],
)
def test_ids_and_unnamed_times_need_a_word(saved, name, cells, read, given):
    path = saved(beside(name, cells).to_csv(index=False))
    with pytest.raises(InputError, match=f"column 1 looks like.*drop='{name}'.*keep='{name}'"):
        read(path, **given)
    assert read(path, drop=name, **given).digest == read(CLEAN, **given).digest
    assert read(path, keep=name, **given).digest != read(CLEAN, **given).digest


@pytest.mark.parametrize(
    ("columns", "given"),
    [
        ({"x": IDS, "y": IDS[::-1]}, {}),
        ({"x": IDS, "y": [9000.5, 12000, 30000, 8000]}, {}),
        ({"x": IDS, "y": [0, 0, 0, 0]}, {}),
        ({"x": [0, 0, 50001, 0], "y": CLEAN.a}, {}),
        ({"x": [42011, 42950, 43177, 45003], "y": CLEAN.a}, {"values": "price"}),
        ({"x": UNIX, "y": [t + 5 for t in UNIX]}, {"values": "price"}),
        ({"x": IDS, "y": [i + 70 for i in IDS]}, {"truth": IDS}),
    ],
)
def test_large_rewards_prices_and_forecasts_are_arms(columns, given):
    assert read_rounds(pd.DataFrame(columns), **given).names == ("x", "y")


@pytest.mark.parametrize("place", range(3))
def test_sums_are_refused_wherever_they_stand(saved, place):
    rows = ["A,100,5\n", "B,200,20\n"]
    rows.insert(place, "All variants,300,25\n")
    path, row = saved(HEADER + "".join(rows)), place + 2
    with pytest.raises(InputError, match=f"row {row} holds the sums.*keep_rows={row}"):
        read_arms(path)
    assert read_arms(path, drop_rows=row).names == ("A", "B")
    assert len(read_arms(path, keep_rows=row).names) == 3


def test_sums_above_the_rounds(saved):
    with pytest.raises(InputError, match="row 2 holds the sums"):
        read_rounds(saved("A,B\n7,9\n1,4\n2,2\n4,3\n"))


@pytest.mark.parametrize("rows", ["A,100,5\nB,100,5\n", "A,200,11\nB,100,5\nC,100,5\n"])
def test_equal_arms_and_a_double_share_are_no_totals(saved, rows):
    assert len(read_arms(saved(HEADER + rows)).names) == rows.count("\n")


def test_whole_numbers_spelt_two_ways_are_one_name(saved):
    path = saved("arm,reward\n1,1\n1.0,5\n0,2\n0.0,7\n")
    log, examples = read_arms(path, reward="reward"), read_examples(path, label="arm")
    assert (log.names, log.means.tolist()) == (("0", "1"), [4.5, 3])
    assert (examples.classes, examples.labels.tolist()) == (("0", "1"), [1, 1, 0, 0])
    assert "'1.0' read as '1'" in log.reading
    coded = read_examples(path, label="reward", categories="arm")
    assert coded.feature_names == ("arm=0", "arm=1")
    with pytest.raises(InputError, match="rows 2 and 3 both name the arm '1'"):
        read_arms(saved(HEADER + "1,10,1\n1.0,20,3\n"))


@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("007", "7"), ("1", "1.000"), ("10", "1E1")])
def test_other_spellings_of_a_number_are_pointed_out(saved, pair):
    path = saved("arm,reward\n" + "".join(f"{name},1\n" for name in pair * 2))
    for table in read_arms(path), read_examples(path, label="arm"):
        assert "look alike, but are kept apart" in table.reading


@pytest.mark.parametrize("text", [HEADER + "A,2.500E+03,25\n", "arm;n;wins\nA;2,500E+03;25\n"])
def test_count_with_an_exponent(saved, text):
    assert read_arms(saved(text)).counts.tolist() == [2475, 25]


def test_stored_number_keeps_its_value_among_decimal_commas(workbook):
    rows = [[1.125, "2,5"], [2.375, "12"]]
    frame = pd.DataFrame(rows, columns=["A", "B"], dtype=object)
    for data in workbook(Data=[["A", "B"], *rows]), frame, frame.astype("category"):
        for given in {}, {"decimal": ","}:
            assert read_rounds(data, **given).rewards.tolist() == [[1.125, 2.5], [2.375, 12]]


def test_one_column_has_one_currency(saved):
    with pytest.raises(InputError, match=r"column 'A' mixes \$ and €"):
        read_rounds(saved("A,B\n$5,1\n€3,2\n"))
    assert read_rounds(saved("A,B\n$5,€1\n3,€2\n")).rewards.tolist() == [[5, 1], [3, 2]]


def test_a_percentage_is_no_count(saved):
    with pytest.raises(InputError, match="'100%', which is not a count"):
        read_arms(saved(HEADER + "A,50,100%\nB,50,0%\n"))


@pytest.mark.parametrize(("ending", "other"), [("", "007"), (".1", "7.10")])
def test_many_numbered_names_stay_as_typed(saved, ending, other):
    rows = "".join(f"{row}{ending},1\n" for row in range(400)) * 3
    path = saved(f"arm,reward\n{rows}{other},0\n")
    log = read_arms(path, drop_rows=2)
    means = dict(zip(log.names, log.means, strict=True))
    assert (means[f"7{ending}"], means.get(other)) == (1, 0)
    assert len(read_examples(path, label="arm").classes) == 401


def test_invisible_characters_and_categories_are_pointed_out(saved):
    assert "look alike" in read_arms(saved("arm,reward\nA,1\nA\u200b,0\nA,1\n")).reading
    table = read_examples(saved("y,colour\na,red\nb,Red\na,red\n"), label="y")
    assert "'colour=Red' and 'colour=red' look alike" in table.reading


@pytest.mark.parametrize(
    ("read", "given", "text"),
    [
        (read_arms, {}, 'arm,reward,note\nA,1,"x\nB,0,y\nB,1,z"\nA,0,w\nB,0,w\n'),
        (read_arms, {}, 'reward,arm\n1,"A\n0,B\n1,B"\n0,A\n0,A\n'),
        (read_examples, {"label": "y"}, 'y,c,x\na,"red,1\nb,blue",2\na,red,3\nb,red,4\n'),
    ],
)
def test_stray_quotes_hide_no_rows_in_any_column(saved, read, given, text):
    with pytest.raises(InputError, match=r"row 2, column '\w+' runs over several rows"):
        read(saved(text), **given)


def test_a_note_may_have_lines_and_commas(saved):
    path = saved('arm,reward,note\nA,1,"Seen on\nMay 1, June 2, and later"\nA,0,\n')
    assert read_arms(path).means.tolist() == [0.5]


@pytest.mark.parametrize("repeats", ["add", "separate"])
def test_subtotals_are_no_arm(saved, repeats):
    path = saved(HEADER + "A,10,1\nB,20,3\nTotal,30,4\nA,10,1\nB,10,1\nTotal,20,2\n")
    assert read_arms(path, repeats=repeats).counts.sum() == 50
    assert read_arms(path, repeats=repeats, keep_rows=[4, 7]).counts.sum() == 100


def test_subtotals_are_no_rounds(saved):
    path = saved("day,A\n2024-03-01,1\n2024-03-02,2\nSum,3\n2024-03-08,4\n2024-03-09,1\nSum,5\n")
    with pytest.raises(InputError, match="subtotals"):
        read_rounds(path)


@pytest.mark.parametrize(("name", "cells"), [("Total", (5, 4)), ("Average", (2.5, 2))])
def test_column_of_totals_is_refused_wherever_it_stands(saved, name, cells):
    path = saved("{},A,B\n{},1,4\n{},2,2\n".format(name, *cells))
    with pytest.raises(InputError, match=f"drop='{name}'"):
        read_rounds(path)
    assert read_rounds(path, keep=name).names == (name, "A", "B")


def test_a_ticker_called_all_is_an_arm(saved):
    assert read_rounds(saved("ALL,A,B\n9,1,4\n7,2,2\n")).names == ("ALL", "A", "B")
