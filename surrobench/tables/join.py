"""Two tables side by side, matched row by row."""

import pandas as pd

from surrobench.errors import InputError
from surrobench.tables.lookup import lines_of, place_of


def join_tables(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """A column that both have, such as a run number, must agree, and is kept once."""
    second = _row_for_row(first, second)
    numbered = [f"x{number + 1}" for number in range(first.shape[1] + second.shape[1])]
    if all(list(frame) == numbered[: frame.shape[1]] for frame in (first, second)):  # no headers
        second = second.set_axis(numbered[first.shape[1] :], axis=1)
    for name in first.columns.intersection(second.columns):
        if (differs := (first[name] != second[name]) & second[name].notna()).any():
            raise InputError(
                f"{place_of(second, int(differs.argmax()), name)} differs from that column of "
                f"{first.attrs['source']}; put the rows in the same order, or rename one column"
            )
    added = [name for name in second if name not in first]
    joined = pd.concat([first, second[added]], axis=1)
    joined.attrs = first.attrs | {"joined": second.attrs | {"columns": added}}
    return joined


def _row_for_row(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """An empty row among the outputs is a run that crashed, and must keep its place."""
    wanted, found = (lines_of(frame) - lines_of(frame)[0] for frame in (first, second))
    names = first.attrs["source"], second.attrs["source"]
    if len(first) == len(second):
        if min(wanted[-1], found[-1]) >= len(first) and (wanted != found).any():
            raise InputError(
                f"{names[0]} and {names[1]} have empty rows in different places, so their rows "
                "may not match; delete those rows, or write NaN in them"
            )
        return second
    if not found[-1] == wanted[-1] == len(first) - 1:
        raise InputError(
            f"{names[0]} has {len(first)} rows but {names[1]} has {len(second)}, so they cannot "
            "be joined row by row; write NaN for the outputs of a run that crashed"
        )
    spread = second.set_axis(found).reindex(first.index)
    spread.attrs = second.attrs | {"lines": second.attrs["lines"][:1]}
    return spread
