import pandas as pd
import pytest

from bandit_gym.data import read_examples
from bandit_gym.errors import InputError

CLEAN = "kind,weight,colour\npear,1.5,red\napple,2,?\npear,3,red\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Fruit\n" + CLEAN.replace(",", ";").replace(".", ","),
        ",id,kind,weight,colour\n0,7,pear,1.5,red\n1,3,apple,2,?\n2,9,pear,3,red\n",
    ],
)
def test_numbers_stay_and_categories_are_one_hot(saved, text):
    table = read_examples(saved(text), label="Kind")
    assert (table.classes, table.labels.tolist()) == (("apple", "pear"), [1, 0, 1])
    assert table.feature_names == ("weight", "colour=?", "colour=red")
    assert table.features.tolist() == [[1.5, 0, 1], [2, 1, 0], [3, 0, 1]]
    assert table.features.flags.c_contiguous


def test_frame_and_its_file_agree(saved):
    frame = pd.DataFrame({"y": [10, 2, 2], "ripe": [True, False, True], "at": ["a", None, "b"]})
    table = read_examples(frame, label="y")
    assert table.classes == ("2", "10")
    assert table.features.tolist() == [[1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 1]]
    assert read_examples(saved(frame.to_csv()), label="y").digest == table.digest


def test_numbers_can_be_read_as_categories(saved):
    path = saved("kind,zone\na,10\nb,?\na,2\n")
    with pytest.raises(InputError, match=r"row 3, column 'zone' holds '\?'.*categories='zone'"):
        read_examples(path, label="kind")
    table = read_examples(path, label="kind", categories="zone")
    assert table.feature_names == ("zone=2", "zone=10", "zone=?")


def test_words_without_a_header(saved):
    path = saved("p,x,s\ne,x,y\np,b,s\ne,b,y\n")
    with pytest.raises(InputError, match="header=False"):
        read_examples(path, label=1)
    assert read_examples(path, label=1, header=False).labels.tolist() == [1, 0, 1, 0]


def table_of(rows, label, feature):
    return "y,x\n" + "".join(f"{label(row)},{feature(row)}\n" for row in range(rows))


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        (CLEAN, None, "pass label=.*'kind', 'weight', 'colour'"),
        (CLEAN, "knid", "did you mean 'kind'"),
        (CLEAN + ",1,red\n", "kind", "row 5, column 'kind' is empty"),
        (CLEAN + "pear,,red\n", "kind", "row 5, column 'weight' is empty"),
        (CLEAN + "Total,6.5,\n", "kind", "row 5 is called 'Total'"),
        ("y,x\na,1\na,2\n", "y", "only one class, 'a'"),
        ("y\na\nb\n", "y", "no column of features"),
        (table_of(3000, str, bool), "y", "3,000 classes; the limit is 1,000"),
        (table_of(30, lambda row: row / 8, bool), "y", "30 different values in 30 rows"),
        (table_of(30, bool, "user {}".format), "y", "another text in most rows.*drop='x'"),
        (table_of(12000, bool, lambda row: f"c{row // 2}"), "y", "6,000 features; the limit"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_refused(saved, text, label, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(text), label=label)
