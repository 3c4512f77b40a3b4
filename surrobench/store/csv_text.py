"""Result tables as CSV, and back."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pandas as pd

# A spreadsheet runs text that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
SIGNED_NUMBER = re.compile(r"[-+](([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|inf)")
TEXT_COLUMNS = (
    *("problem", "sampling", "size", "model", "status", "params", "message", "metric", "group"),
    *("scope", "model_a", "model_b", "better", "index", "inputs", "target", "best_model", "tied"),
    *("family_model", "families", "verdict"),
)
READING = {
    "dtype": dict.fromkeys(TEXT_COLUMNS, str),
    "keep_default_na": False,
    "na_values": [""],
    "low_memory": False,
}
ROWS_OF_A_PART = 100_000  # some tens of megabytes


def to_csv(table: pd.DataFrame) -> bytes:
    safe = table.rename(columns=_escaped)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = safe.iloc[:, position]
            changes = {text: _escaped(text) for text in column.unique() if _is_formula(text)}
            if changes:
                safe.isetitem(position, column.astype(object).replace(changes))
    return safe.to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")


def read_result(path: Path | IO[bytes]) -> pd.DataFrame:
    return _with_own_text(pd.read_csv(path, **READING))


def read_result_in_parts(path: Path) -> Iterator[pd.DataFrame]:
    with pd.read_csv(path, chunksize=ROWS_OF_A_PART, **READING) as parts:
        yield from map(_with_own_text, parts)


def _with_own_text(table: pd.DataFrame) -> pd.DataFrame:
    for name in table.columns.intersection(TEXT_COLUMNS):
        escaped = [text for text in table[name].dropna().unique() if text[0] == "'"]
        if escaped:
            table[name] = table[name].replace({text: unescaped(text) for text in escaped})
    return table


def unescaped(cell: str) -> str:
    """The text that `to_csv` writes as this cell."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _is_formula(text: object) -> bool:
    return isinstance(text, str) and bool(FORMULA.match(text)) and not SIGNED_NUMBER.fullmatch(text)


def _escaped(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text
