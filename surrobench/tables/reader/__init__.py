"""The one reader of users' tables: delimited text or a workbook, plain or in gzip."""

from pathlib import Path

import pandas as pd

from surrobench.errors import InputError
from surrobench.tables.lookup import record_origin
from surrobench.tables.reader.bulk import read_in_bulk
from surrobench.tables.reader.delimited import find_separator, text_rows
from surrobench.tables.reader.grid import grid_of
from surrobench.tables.reader.layout import names_and_body
from surrobench.tables.reader.numbers import Table, typed_table
from surrobench.tables.reader.source import WORKBOOK_MARKS, decode, read_content


def read_table(path: str | Path, encoding: str | None = None) -> pd.DataFrame:
    """The table in a file, or on standard input for "-", with rows numbered from 0.

    Columns of numbers are int64 or float64, and all others keep their text. A file that could be
    read in two ways raises InputError. `attrs` holds the file's name and line numbers.
    """
    return _read(path, encoding)[0]


def read_table_and_text(
    path: str | Path, encoding: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and its cells as typed, but with decimal points and no thousands separators."""
    frame, table = _read(path, encoding)
    return frame, pd.DataFrame({name: text.astype(object) for name, text in table.texts().items()})


def _read(path: str | Path, encoding: str | None) -> tuple[pd.DataFrame, Table]:
    source = "standard input" if str(path) == "-" else str(path)
    try:
        table = _table_in(read_content(path), encoding)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    frame = pd.DataFrame(table.columns)
    record_origin(frame, source, table.lines)
    return frame, table


def _table_in(content: bytes, encoding: str | None) -> Table:
    if content.startswith(WORKBOOK_MARKS):
        from surrobench.tables.reader.workbook import sheet_rows

        rows = sheet_rows(content)
    else:
        text = decode(content, encoding)
        separator = find_separator(text)
        if table := read_in_bulk(text, separator):
            return table
        rows = text_rows(text, separator)
    return typed_table(*names_and_body(grid_of(rows)))
