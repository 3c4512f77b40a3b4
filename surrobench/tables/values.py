"""From a table's columns to the numbers that models take."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.tables.lookup import find_column, place_of, source_of
from surrobench.tables.reader.numbers import is_missing, is_number


def encode_inputs(
    frame: pd.DataFrame, inputs: Sequence[str], levels: Mapping[str, Sequence[str]], source: str
) -> Array:
    """The (rows, inputs) array, with columns matched by name and categories as codes from 0.

    `source` names the table in messages; if it is empty, the frame's own file is named.
    """
    X = np.empty((len(frame), len(inputs)))
    for position, name in enumerate(inputs):
        column = column_in(frame, name, source, others=inputs)
        if name in levels:
            X[:, position] = _codes(frame, column, levels[name], source)
        else:
            X[:, position] = numbers_in(frame, column, source)
        for row in np.flatnonzero(~np.isfinite(X[:, position]))[:1]:
            raise InputError(
                f"{place_of(frame, row, column, source)} is empty or not finite, but an input "
                "needs a value in every row; fill it in, or delete the row"
            )
    return X


def column_in(frame: pd.DataFrame, name: str, source: str = "", others: Sequence[str] = ()) -> str:
    """`find_column`, naming the file. The column `t` cannot stand in for `T` if both are wanted."""
    try:
        column = find_column(frame, name)
        if column != name and column in others:
            raise InputError(f"there is no column {name!r}")
    except InputError as error:
        raise InputError(f"{source or source_of(frame)}: {error}") from None
    return column


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "iuf"


def numbers_in(frame: pd.DataFrame, column: str, source: str = "", hint: str = "") -> Array:
    """The column as floats, NaN where it is empty. A word in it is refused."""
    if not is_text(frame[column]):
        return frame[column].to_numpy(dtype=float, na_value=np.nan)
    cells = labels_in(frame[column])
    strays = [row for row, cell in enumerate(cells) if not is_number(cell) and not is_missing(cell)]
    values = np.full(len(cells), np.nan)
    for row in strays[:1] or range(len(cells)):
        try:
            values[row] = np.nan if is_missing(cells[row]) else float(cells[row].replace("_", "?"))
        except ValueError:
            raise InputError(
                f"{place_of(frame, row, column, source)}: {cells[row]!r} is not a number"
                + ("" if strays else " as the rest of the column writes them")
                + hint
            ) from None
    return values


def labels_in(column: pd.Series) -> list[str]:
    """The cells as text: "" where empty, and 2.0 as "2"."""
    codes, distinct = pd.factorize(column)
    labels = [
        repr(value + 0.0).removesuffix(".0") if isinstance(value, float) else _text(value)
        for value in distinct.tolist()
    ]
    return np.array([*labels, ""], dtype=object)[codes].tolist()


def levels_in(column: pd.Series) -> tuple[str, ...]:
    """The categories, sorted so that the order of the rows does not matter."""
    return tuple(filter(None, dict.fromkeys(labels_in(column.drop_duplicates().sort_values()))))


def _text(value: object) -> str:
    return normalize("NFC", str(value))  # macOS writes an accent as a character of its own


def _codes(frame: pd.DataFrame, column: str, levels: Sequence[str], source: str) -> Array:
    labels = labels_in(frame[column])
    code_of = {"": np.nan} | {level: code for code, level in enumerate(levels)}
    for label in dict.fromkeys(labels):
        if label in code_of:
            continue
        # The level "2.50" is read as a number where no word stands beside it.
        same = [level for level in levels if same_number(level, label)]
        if is_text(frame[column]) or len(same) != 1:
            place = place_of(frame, labels.index(label), column, source)
            raise InputError(f"{place}: {unknown('category', label, levels)}")
        code_of[label] = code_of[same[0]]
    return np.array([code_of[label] for label in labels])


def same_number(one: str, other: str) -> bool:
    with suppress(ValueError):
        return float(one) == float(other)
    return False
