"""Result tables as CSV, and back."""

import re
from pathlib import Path
from typing import IO

import pandas as pd

# A spreadsheet runs text that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
TEXT_COLUMNS = (
    *("problem", "sampling", "size", "model", "status", "params", "message", "metric", "group"),
    *("scope", "model_a", "model_b", "better", "index", "inputs", "target", "best_model", "tied"),
    *("family_model", "families", "verdict"),
)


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
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for name in table.columns.intersection(TEXT_COLUMNS):
        escaped = [t for t in table[name].dropna().unique() if t[0] == "'" and _is_formula(t)]
        table[name] = table[name].replace({text: text[1:] for text in escaped})
    return table


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and bool(FORMULA.match(value))


def _escaped(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text
