"""The true values that forecasts are scored against."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from bandit_gym.data.files.columns import Column, RawTable
from bandit_gym.data.files.dates import is_dates
from bandit_gym.data.files.names import counted, folded, quoted
from bandit_gym.data.files.numbers import number_matrix
from bandit_gym.data.files.options import ReadOptions
from bandit_gym.data.files.reader import read_table
from bandit_gym.data.files.sources import frame_of, is_table, is_table_path
from bandit_gym.data.forms.index_columns import leave_out_indexes
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats


def truth_column(table: RawTable, truth: object) -> Column | None:
    """The column that `truth` names, unless it is a table of its own."""
    if isinstance(truth, str) and not table.named({folded(truth)}):
        is_path = is_table_path(truth) or os.sep in truth
        if is_path or (len(truth) < 250 and Path(truth).is_file()):
            return None
    return table.find("truth", truth) if isinstance(truth, str | int) else None


def separate_truth(table: RawTable, truth: object, labels: list[Column]) -> tuple[Floats, str]:
    """One value for each of the table's rows, and where they came from."""
    is_file = isinstance(truth, str | os.PathLike)
    options = ReadOptions(
        header=0 if table.options.header == 0 and is_file else None,
        decimal=table.options.decimal,
        encoding=table.options.encoding,
        # A single column of decimal commas would pass for two columns.
        separator=";" if table.separator == ";" and "decimal commas" in table.notes else None,
    )
    other = read_table(truth if is_file else _as_frame(truth), options)
    other.source = other.source if is_file else "truth="
    its_dates = list(filter(is_dates, other.columns))
    if len(other.columns) > 1:
        leave_out_indexes(other, list(other.columns), times=True)
    if len(other.columns) != 1:
        raise other.error(f"the truth must be one column of numbers. {other.listing()}")
    values = number_matrix(other, other.columns)[:, 0]
    if len(values) != len(table.rows):
        raise table.error(
            f"it has {counted(len(table.rows), 'row')} of forecasts, but {other.source} has "
            f"{counted(len(values), 'value')}. Give one true value for each row."
        )
    for ours, theirs in zip(filter(is_dates, labels), its_dates, strict=False):
        days, its_days = ours.head(len(values)), theirs.head(len(values))
        # Dates that share no text may only be written in two ways.
        if days != its_days and set(days) & set(its_days):
            index = np.argmax(np.not_equal(days, its_days))
            raise table.error(
                f"{table.cell(ours, index)} holds {quoted(days[index])}, but its true value in "
                f"{other.source} is dated {quoted(its_days[index])}. Give both the same dates in "
                f"the same order, or pass drop={ours.name!r} to join them by position."
            )
    return values, other.source if is_file else "the values in truth="


def _as_frame(truth: object) -> pd.DataFrame:
    if is_table(truth):
        return frame_of("truth=", truth).reset_index(drop=True)
    cells = np.asarray(truth, dtype=object)
    if cells.ndim == 0 or cells.size != len(cells) or cells.size == 0:
        raise InputError(
            "truth must be a column's name, a path, or a list with one number for each row; "
            f"got {type(truth).__name__} of shape {cells.shape}"
        )
    return pd.DataFrame({"truth": cells.ravel()}).infer_objects()
