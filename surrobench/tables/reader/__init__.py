"""The one reader of users' tables: delimited text or a workbook, plain or in gzip."""

from pathlib import Path

import pandas as pd

from surrobench.errors import InputError
from surrobench.tables.lookup import record_origin
from surrobench.tables.reader.bulk import read_in_bulk
from surrobench.tables.reader.grid import NO_SEPARATOR, find_separator, text_rows
from surrobench.tables.reader.layout import table_of
from surrobench.tables.reader.numbers import Table
from surrobench.tables.reader.source import WORKBOOK_MARKS, decode, read_content
from surrobench.tables.reader.workbook import sheet_rows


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
        if (content := read_content(path)).startswith(WORKBOOK_MARKS):
            table = table_of(sheet_rows(content), NO_SEPARATOR)
        else:
            separator = find_separator(text := decode(content, encoding))
            table = read_in_bulk(text, separator) or table_of(text_rows(text, separator), separator)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    record_origin(frame := pd.DataFrame(table.columns), source, table.lines)
    return frame, table
