"""The one reader of users' tables: delimited text or a workbook, plain or in gzip."""

from pathlib import Path

import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.lookup import record_origin
from surrobench.tables.reader.bulk import read_in_bulk
from surrobench.tables.reader.delimited import find_separator, text_rows
from surrobench.tables.reader.grid import grid_of
from surrobench.tables.reader.layout import names_and_body
from surrobench.tables.reader.numbers import typed_columns
from surrobench.tables.reader.source import WORKBOOK_MARKS, decode, read_content


def read_table(path: str | Path) -> pd.DataFrame:
    """The table in a file, or on standard input for "-", with rows numbered from 0.

    Columns of numbers are int64 or float64, and all others keep their text. A file that could be
    read in two ways raises InputError. `attrs` holds the file's name and line numbers.
    """
    source = "standard input" if str(path) == "-" else str(path)
    try:
        columns, lines = _columns_and_lines(read_content(path))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    frame = pd.DataFrame(columns)
    record_origin(frame, source, lines)
    return frame


def _columns_and_lines(content: bytes) -> tuple[dict[str, Array], Array]:
    if content.startswith(WORKBOOK_MARKS):
        from surrobench.tables.reader.workbook import sheet_rows

        rows = sheet_rows(content)
    else:
        text = decode(content)
        separator = find_separator(text)
        if table := read_in_bulk(text, separator):
            return table
        rows = text_rows(text, separator)
    names, body = names_and_body(grid_of(rows))
    return typed_columns(names, body), body.lines
