from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bandit_gym.data import read_arms
from bandit_gym.data.files.numbers import parse_number
from bandit_gym.errors import InputError

HEADER = "variant,visitors,conversions\n"


def test_counts_keep_file_order_and_list_both_payoffs(saved):
    table = read_arms(saved(HEADER + "B,10,0\nA,20,5\n"))
    assert table.names == ("B", "A")
    assert table.payoffs.tolist() == [0, 1, 0, 1]
    assert table.counts.tolist() == [10, 0, 15, 5]
    assert table.starts.tolist() == [0, 2, 4]
    assert table.means.tolist() == [0, 0.25]
    assert table.counts.dtype == table.starts.dtype == np.int64


def test_log_has_natural_order_and_takes_yes_and_no(saved):
    table = read_arms(saved("Arm,Clicked\nad 10,Yes\nad 2,FALSE\nad 10,no\nad 2,0\n"))
    assert table.names == ("ad 2", "ad 10")
    assert table.counts.tolist() == [2, 0, 1, 1]


def test_log_without_a_success_still_lists_one(saved):
    assert read_arms(saved("arm,reward\nA,0\nA,0\n")).payoffs.tolist() == [0, 1]


def test_log_points_out_names_that_look_alike(saved):
    table = read_arms(saved("arm,reward\nred,0\nRED.,1\nred,1\n"))
    assert "'red' and 'RED.' look alike" in table.reading


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}])
def test_long_log_matches_a_plain_count(saved, saving):
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {"arm": rng.integers(3, size=2000), "reward": rng.normal(size=2000).round(2)}
    )
    table = read_arms(saved(log.to_csv(**saving)))
    for arm in range(3):
        own = slice(*table.starts[arm : arm + 2])
        expected = sorted(Counter(log.reward[log.arm == arm]).items())
        assert list(zip(table.payoffs[own], table.counts[own], strict=True)) == expected
    assert table.digest == read_arms(log).digest


@pytest.mark.parametrize(
    ("step", "cell", "message"),
    [
        (0.25, "", "is empty"),
        (0.25, "n/a", "holds 'n/a'"),
        (0.25, "inf", "holds 'inf'"),
        (1, "12.000", r"holds '12\.000'"),
    ],
)
def test_fault_far_down_a_long_log(saved, step, cell, message):
    rows = "".join(f"A,{step * row}\n" for row in range(500))
    with pytest.raises(InputError, match=f"row 502, column 'reward' {message}"):
        read_arms(saved(f"arm,reward\n{rows}B,{cell}\n"))


@pytest.mark.parametrize("note", ["ok", "note {}", "{}", "{}.25"])
def test_short_row_far_down_a_long_log(saved, note):
    rows = "".join(f"A,1,{note.format(row)}\n" for row in range(500))
    with pytest.raises(InputError, match="row 502 has 2 cells"):
        read_arms(saved(f"arm,reward,note\n{rows}B,7\n"))


def test_counts_of_ratings(saved):
    path = saved("film,5,1,3\nUp,6,1,3\nCars,0,2,2\n")
    table = read_arms(path, arm="film", counts={5: 1, 1: 0, 3: 0.5})
    assert table.payoffs.tolist() == [0, 0.5, 1] * 2
    assert table.means.tolist() == [0.75, 0.25]


def test_repeated_names_can_stay_apart(saved):
    table = read_arms(saved(HEADER + "A,10,1\nB,10,2\nA,10,4\n"), repeats="separate")
    assert table.names == ("A (row 2)", "B", "A (row 4)")


def test_an_arm_may_be_called_total(saved):
    assert read_arms(saved(HEADER + "A,10,1\nTotal,12,2\n"), keep_rows=3).names == ("A", "Total")


def test_rare_empty_name_is_called_by_its_row(saved):
    rows = "".join(f"arm {row},10,1\n" for row in range(150))
    assert read_arms(saved(HEADER + " ,10,1\n" + rows)).names[0] == "(row 2)"


@pytest.mark.parametrize(
    ("rows", "doubted"),
    # In the first two, B leads by 1.90 and by 2.03 standard errors.
    [
        ("A,1000,100\nB,1000,127\n", True),
        ("A,1000,100\nB,1000,129\n", False),
        ("A,1,1\nB,1,0\n", True),
        ("A,9,1\n", False),
    ],
)
def test_doubt(saved, rows, doubted):
    doubt = read_arms(saved(HEADER + rows)).doubt
    assert "means='shrunk'" in doubt if doubted else doubt is None


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (HEADER + "A,10,11\n", {}, r"row 2, column 'conversions' has more successes \(11\)"),
        (HEADER + "A,-10,1\n", {}, "'-10', which is not a count"),
        (HEADER + "A,10,0.5\n", {}, r"'0\.5', which is not a count"),
        (HEADER + "A,0,0\nB,1,1\n", {}, "'A', which has no trials"),
        (HEADER + "A,5,1\n,7,1\nB,9,1\n", {}, "row 3, column 'variant' is empty"),
        (HEADER + "A,5,1\n", {"arm": "varaint"}, "did you mean 'variant'"),
        (HEADER + "A,5,1\n", {"reward": 2, "trials": 3}, "do not go together"),
        (HEADER + "A,5,1\n", {"trials": 2, "successes": 2}, "two purposes"),
        (HEADER + "A,5,1\n", {"counts": ["visitors"]}, "counts must map"),
        ("page,seen,bought\nA,5,1\n", {}, "'page', 'seen', 'bought'.*arm= with reward="),
        ("arm,views,clicks,conversions\nA,5,2,1\n", {}, "could each be successes="),
        ("arm,seen,revenue\nA,5,2\nB,9,4\n", {}, "one row per arm, but no column of trials"),
        ("arm,reward,count\nA,1,20\nA,0,90\n", {}, "cannot tell which column is successes="),
        ("arm,reward,reward\nA,1,0\nA,0,1\n", {}, "reward=2"),
        ("arm;reward\nA;1,5\nA;2.5\n", {}, "same decimal mark"),
        ("arm;reward\nA;1,500\nA;2\n", {}, "1500 with decimal='.' and 1.5 with"),
    ],
)
def test_refused(saved, text, arguments, message):
    with pytest.raises(InputError, match=message):
        read_arms(saved(text), **arguments)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,500", {".": 1500, ",": 1.5}),
        ("0,500", {",": 0.5}),
        ("1.234,5 €", {",": 1234.5}),
        ("($1,234.50)", {".": -1234.5}),
        ("−4.1%", {".": -0.041}),
        ("1'200.5", {".": 1200.5}),
        ("1,20,000", {".": 120000}),
        ("1.2.3", {}),
        ("01.03.2024", {}),
        ("1e999", {}),
        (".", {}),
    ],
)
def test_values_of_a_cell(text, values):
    assert parse_number(text) == values
