"""Names that are one whole number, which some rows write as 1 and others as 1.0."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bandit_gym.data.column import Column
from bandit_gym.data.table import Table
from bandit_gym.data.words import quoted

# Not 1.000, which may be a thousand, nor 007, which may be a code.
WHOLE = re.compile(r"(0|-?[1-9]\d*)(?:[.,](?!000$)0+)?")


def with_one_spelling(table: Table, column: Column) -> Column:
    """Merge such names, in the table too, unless others such as 1.1 hint at versions."""
    texts, codes = column.distinct
    short = []
    for text in texts:
        whole = WHOLE.fullmatch(text)
        if not whole and any(map(str.isdigit, text)):
            return column
        short.append(whole[1] if whole else text)
    if len(set(short)) == len(texts):
        return column
    long, plain = next(pair for pair in zip(texts, short, strict=True) if pair[0] != pair[1])
    table.form.append(f"{quoted(long)} read as {quoted(plain)} in column {quoted(column.name)}")
    places, names = pd.factorize(np.array(short, dtype=object))
    cells = pd.Categorical.from_codes(places[codes], pd.Index(names))
    merged = replace(column, cells=pd.Series(cells))
    table.columns = [merged if each is column else each for each in table.columns]
    return merged
