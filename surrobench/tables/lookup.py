"""Finding a column by the name a user typed, and a row's place in its file."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown

if TYPE_CHECKING:
    import pandas as pd


def find_column(names: pd.DataFrame | Collection[str], typed: str) -> str:
    """The column that `typed` means. Letter case and spaces are forgiven if only one fits."""
    if typed in names:
        return typed
    columns = [str(name) for name in names]
    for loosen in (str.strip, folded, lambda name: folded(name).lstrip("#%!")):
        fits = [name for name in columns if loosen(name) == loosen(typed)]
        if len(fits) == 1:
            return fits[0]
    if fits:
        raise InputError(f"column {typed!r} could be {' or '.join(map(repr, fits))}")
    raise unknown("column", typed, columns)


def folded(name: str) -> str:
    return "".join(normalize("NFKC", name).casefold().split())


def record_origin(frame: pd.DataFrame, source: str, lines: Array) -> None:
    """Note the file, and a (row, line) pair after each gap: pandas copies `attrs` very often."""
    starts = np.flatnonzero(np.diff(lines, prepend=-1) != 1)
    frame.attrs = {"source": source, "lines": np.c_[starts, lines[starts]].tolist()}


def lines_of(frame: pd.DataFrame, column: str = "") -> Array:
    """Each row's line in its file. A joined table has two files, so the column matters."""
    pairs = _origin(frame, column).get("lines")
    if not pairs or frame.index.dtype.kind != "i":
        return np.arange(1, len(frame) + 1)
    starts, lines = np.array(pairs).T
    rows = frame.index.to_numpy()
    return rows + (lines - starts)[np.searchsorted(starts, rows, side="right") - 1]


def place_of(frame: pd.DataFrame, position: int, column: str, source: str = "") -> str:
    """Such as "runs.csv: line 12 (row 11), column 'mass'"."""
    row = f"row {position + 1}"
    if _origin(frame, column).get("lines") and frame.index.dtype.kind == "i":
        row = f"line {lines_of(frame, column)[position]} (row {frame.index[position] + 1})"
    return f"{source or source_of(frame, column)}: {row}, column {column!r}"


def source_of(frame: pd.DataFrame, column: str = "") -> str:
    return _origin(frame, column).get("source", "the table")


def _origin(frame: pd.DataFrame, column: str) -> dict:
    joined = frame.attrs.get("joined")
    return joined if joined and column in joined["columns"] else frame.attrs
