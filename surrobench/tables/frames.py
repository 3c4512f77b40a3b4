"""A table that is given as a file, or as a DataFrame."""

import os

import pandas as pd

from surrobench.errors import InputError
from surrobench.tables.reader import read_table, read_table_and_text
from surrobench.tables.reader.source import check_limits


def table_of(
    table: str | os.PathLike[str] | pd.DataFrame, encoding: str | None = None
) -> pd.DataFrame:
    """Like `read_table`: with names that are text, and rows that are numbered from 0."""
    if isinstance(table, str | os.PathLike):
        return read_table(os.fspath(table), encoding)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"a table is a DataFrame or a path, not {type(table).__name__}")
    if table.empty:
        raise InputError("the table is empty")
    check_limits(*table.shape)
    frame = table.rename(columns=str).reset_index(drop=True).infer_objects()
    for name in frame.columns[frame.columns.duplicated()]:
        raise InputError(f"several columns are named {name!r}; rename all but one")
    frame.attrs = {"source": "the table"}
    return frame


def table_and_echo(
    table: str | os.PathLike[str] | pd.DataFrame, encoding: str | None, as_typed: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """To compute with, and to hand back: a DataFrame with its index, a file perhaps as typed."""
    if isinstance(table, pd.DataFrame):
        return (frame := table_of(table)), frame.set_axis(table.index)
    if as_typed:
        return read_table_and_text(os.fspath(table), encoding)
    return (frame := table_of(table, encoding)), frame
