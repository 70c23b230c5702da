"""A file gives the same arms however it was saved, or a message that names the cause."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bandit_gym.data import read_arms, read_rounds
from bandit_gym.data.files import limits
from bandit_gym.errors import InputError

HEADER = "variant,visitors,conversions\n"
ROWS = "Café,12000,480\nNA,11950,523\n"
CLEAN = HEADER + ROWS
FORMS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": "variant;visitors;conversions\nCafé;12.000,0;480,0\nNA;11.950;523\n",
    "letter case": HEADER.upper() + ROWS,
    "stray spaces": ' variant , visitors,conversions\n "Café", 12000 ,480\nNA\xa0,11950, 523\n',
    "split accent": CLEAN.replace("é", "e\u0301"),
    "empty rows": f"\n\n{HEADER}\nCafé,12000,480\n,,\n  \nNA,11950,523\n\n\n",
    "empty columns": ",variant,,visitors,conversions,\n,Café,,12000,480,\n,NA,,11950,523,\n",
    "trailing separators": HEADER + ROWS.replace("\n", ",\n"),
    "title": 'Spring test, week 1\n"Two\nlines",,\nfrom,1 May,2024\n\n' + CLEAN,
    "float counts": HEADER + "Café,12000.0,480.0\nNA,1.195E+04,523.00\n",
    "thousands": HEADER + 'Café,"12,000",480\nNA,11\u202f950,523\n',
    "index": ",variant,visitors,conversions\n0,Café,12000,480\n1,NA,11950,523\n",
    "totals": CLEAN + "Total,23950,1003\n",
    "totals first": HEADER + "All,23950,1003\n" + ROWS,
    "joined files": f"{HEADER}Café,12000,480\n{HEADER}NA,11950,523\n",
}


def assert_clean(table):
    assert table.names == ("Café", "NA")
    assert table.counts.tolist() == [11520, 480, 11427, 523]


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_clean_result(saved, form):
    table = read_arms(saved(FORMS[form]))
    assert_clean(table)
    assert table.digest == read_arms(saved(CLEAN)).digest


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("names", [("Größe", "niño"), ("“Hi” – €5", "It’s"), ("½", "µm"), "AB"])
def test_short_files_are_decoded(saved, encoding, names):
    path = saved("arm;reward\n{0};1\n{1};0\n{1};1\n".format(*names), encoding)
    assert set(read_arms(path).names) == set(names)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("title", ["BMI", "MZ", "ID3", "OTTO", "PAR1", "BZh", "8BPS"])
def test_header_may_start_like_a_binary_format(saved, title, encoding):
    text = f"{title},{HEADER}21,Café,12000,480\n24,NA,11950,523\n"
    assert_clean(read_arms(saved(text, encoding)))


def test_another_code_page_is_read_when_named(saved):
    path = saved(HEADER + "Контроль,10,1\n", "cp1251")
    assert read_arms(path, encoding="cp1251").names == ("Контроль",)


@pytest.mark.parametrize(
    "names", [("007", "7", "1.50"), ("TRUE", "false"), ("None", "=1+1", "nan")]
)
def test_names_stay_as_typed(saved, names):
    assert read_arms(saved(HEADER + "".join(f"{name},10,1\n" for name in names))).names == names


def test_workbook(workbook):
    rows = [[], [None, "Spring test"], [None, "Variant", "Visitors", "Conversions"]]
    rows += [[None, "Café", 12000, 480.0], [], [None, "NA", "11,950", 523]]
    assert_clean(read_arms(workbook(Notes=[["Hello"]], Results=rows)))
    path = workbook(Costs=[["A", 1]], Results=[*rows, [None, "C", None, 1]])
    with pytest.raises(InputError, match=r"sheets 'Costs', 'Results'.*sheet="):
        read_arms(path)
    with pytest.raises(InputError, match="row 7, column 'Visitors' is empty"):
        read_arms(path, sheet="results")
    assert_clean(read_arms(path, sheet="results", drop_rows=7))


def test_frame_with_names_in_its_index():
    frame = pd.DataFrame({"visitors": [12000, 11950], "conversions": [480.0, 523.0]})
    assert_clean(read_arms(frame.set_index(pd.Index(["Café", "NA"], name="variant"))))
    assert list(frame.columns) == ["visitors", "conversions"]


@pytest.mark.parametrize(
    ("text", "message", "settles"),
    [
        (
            ROWS,
            "row 1 looks like data.*header=False",
            {"header": False, "arm": 1, "trials": 2, "successes": 3},
        ),
        (
            HEADER + "Café,12.000,480\nNA,11.950,523\n",
            r"row 2, column 'visitors' holds '12\.000'.*decimal=','",
            {"decimal": ","},
        ),
        (CLEAN + ",23950,1003\n", "row 4 holds the sums.*drop_rows=4", {"drop_rows": 4}),
        (
            CLEAN + "Average,11975,501\n",
            "row 4 is called 'Average'.*drop_rows=4",
            {"drop_rows": [4]},
        ),
        (CLEAN + "\nC,,5\n", "row 5, column 'visitors' is empty", {"drop_rows": 5}),
        (CLEAN + "C,12,000,5\n", "row 4 has 4 cells", {"drop_rows": 4}),
        (CLEAN + "C,5\n", "row 4 has 2 cells", {"drop_rows": 4}),
        (
            CLEAN + "Exported on 3 May\n",
            "row 4 has 1 cell.*only a note.*drop_rows=4",
            {"drop_rows": 4},
        ),
        (CLEAN + "\n" * 400 + "C,12,000,5\n", "row 404 has 4 cells", {"drop_rows": 404}),
        (
            HEADER + "Café,12000,480\nNA,11000,500\nNA,950,23\n",
            "rows 3 and 4.*repeats='add'",
            {"repeats": "add"},
        ),
    ],
)
def test_message_names_the_argument_that_settles_it(saved, text, message, settles):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text))
    assert_clean(read_arms(saved(text), **settles))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (HEADER, "no rows under its header"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
        (b"BM" + bytes(range(256)), "is not text"),
        (b"MZ\x90\x00\x03\x00" + bytes(60), "is not text"),
        (b"%PDF-1.4\n1 0 obj\n", "is not text"),
        (b"PK\x03\x04 broken", "cannot be opened as a workbook"),
        (CLEAN + 'C,10,"1\n', "never closed"),
        (HEADER + '"A,10,1\nB,10,2\n', "row 2 has 1 cell"),
        (HEADER + '"A,10,1\nB",10,2\nC,10,3\n', "row 2, column 'variant' runs over"),
        ("arm,trials,wins,cost\nA,10,1,5\nB,2,1\n", "row 3 has 3 cells"),
    ],
)
def test_broken_file(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(content))


def test_no_file(saved, tmp_path):
    saved(CLEAN)
    for data, message in [
        (tmp_path / "tabel.csv", "mean 'table.csv'"),
        (tmp_path, "is a folder"),
        ([1], "a path or a DataFrame"),
        (pd.DataFrame(), "is empty"),
    ]:
        with pytest.raises(InputError, match=message):
            read_arms(data)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"decimel": ","}, r"did you mean 'decimal'\? It takes data, arm, reward.*keep_rows"),
        ({"decimal": ";"}, "decimal must be one of"),
        ({"separator": ";;"}, "one character"),
        ({"encoding": "klingon"}, "encoding must be"),
        ({"encoding": "ascii"}, "not text in ascii"),
        ({"header": 9}, "row 9 is empty"),
        ({"drop_rows": 9}, "rows 2 to 3"),
        ({"drop_rows": [2, 3]}, "no data is left"),
        ({"drop": "visitor"}, "did you mean 'visitors'"),
    ],
)
def test_bad_layout(saved, layout, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(CLEAN), **layout)


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
def test_limits(saved, monkeypatch, unit):
    monkeypatch.setitem(limits.LIMITS, unit, 2)
    with pytest.raises(InputError, match=f"{unit}; the limit is 2"):
        read_arms(saved(CLEAN))


def test_reading_tells_what_was_done(saved):
    text = "Test\nArm;Trials;Clicks\nCafé;10,0;1\n\nB;20;3\nTotal;30;4\n"
    assert read_arms(saved(text, "cp1252")).reading.splitlines() == [
        "Read 2 rows of table.csv (windows-1252, separated by semicolons, decimal commas).",
        "A row per arm: arm='Arm', trials='Trials', successes='Clicks'.",
        "2 arms and 30 pulls: 'Café', 'B'.",
        "Left out: 1 row above the header, which is row 2; empty row 4; totals row 6.",
    ]


NAMES = st.text("abé07 ,;'\"\n|=.-", min_size=1, max_size=8).filter(str.strip).map(str.strip)


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(st.lists(NAMES, min_size=1, max_size=5, unique=True), st.sampled_from(",;\t"))
def test_any_names_survive_a_csv_writer(saved, names, separator):
    text = io.StringIO()
    rows = [[name, 100, clicks] for clicks, name in enumerate(names)]
    csv.writer(text, delimiter=separator).writerows([["arm", "trials", "clicks"], *rows])
    # Rows called 0 and 0.0 may be one arm, so the reader must be told that they are two.
    table = read_arms(saved(text.getvalue()), repeats="separate")
    assert table.names == tuple(names)
    assert table.counts[1::2].tolist() == list(range(len(names)))


@pytest.mark.parametrize("mark", ".,")
def test_a_float_keeps_its_last_digit(saved, mark):
    rewards = np.random.default_rng(0).normal(size=(50, 2)).tolist()
    text = "A;B\n" + "".join(f"{a};{b}\n" for a, b in rewards).replace(".", mark)
    assert read_rounds(saved(text)).rewards.tolist() == rewards
