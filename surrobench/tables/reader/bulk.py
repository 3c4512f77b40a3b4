"""Long, regular text, which pandas parses many times faster than the cell-by-cell reader.

pandas decides nothing here. The careful reader has already read both ends of the file, and the
result counts only if it agrees with them and leaves no line unaccounted for.
"""

import csv
import re
from io import BytesIO

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.reader.delimited import text_rows
from surrobench.tables.reader.grid import cleaned, grid_of
from surrobench.tables.reader.layout import names_and_body
from surrobench.tables.reader.limits import check_shape
from surrobench.tables.reader.numbers import Table, typed_table

END_LINES = 150
FEWEST_LINES = 2000
EMPTY = ["", "nan", "NaN", "NA", "#N/A"]
# Before version 3.1, pandas rounds the last digit of a float wrongly unless asked not to.
EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}


def read_in_bulk(text: str, separator: str) -> Table | None:
    """The table, or None if the text is short or in any way irregular."""
    text = text.rstrip("\n")
    count = text.count("\n") + 1
    if count < FEWEST_LINES:
        return None
    head, tail = text.split("\n", END_LINES)[:-1], text.rsplit("\n", END_LINES)[1:]
    try:
        names, body = names_and_body(grid_of(text_rows("\n".join(head + tail), separator)))
        ends = typed_table(names, body).columns
    except InputError:
        return None
    skipped = int(body.lines[0]) - 1
    check_shape(count - skipped + 1, len(names))
    rest = text.split("\n", skipped)[-1]
    if len(body) != 2 * END_LINES - skipped or '"' in rest or (body.widths != body.widths[0]).any():
        return None
    if separator != " " and rest.count(separator) != (count - skipped) * (body.widths[0] - 1):
        return None
    numeric = [at for at, values in enumerate(ends.values()) if values.dtype != object]
    mark = "," if (np.strings.find(body.cells[:, numeric], ",") >= 0).any() else "."
    frame = _parse(rest, separator, mark, numeric, int(body.widths[0]))
    if (
        frame is None
        or len(frame) != count - skipped
        or not _is_regular(frame, rest, numeric, mark)
    ):
        return None
    if separator == " " and (frame.iloc[:, -1].isna() | (frame.iloc[:, -1] == "")).any():
        return None  # perhaps a short row
    if (frame.iloc[:, len(names) :] != "").to_numpy().any():
        return None
    columns = {}
    for at, (name, known) in enumerate(ends.items()):
        values = (
            frame[at].to_numpy() if at in numeric else cleaned(frame[at].to_numpy()).astype(object)
        )
        found = np.r_[values[: END_LINES - skipped], values[-END_LINES:]]
        if not np.array_equal(found, known, equal_nan=at in numeric):
            return None
        columns[name] = values

    def texts() -> dict[str, Array]:
        cells = _parse(rest, separator, mark, [], int(body.widths[0]))
        assert cells is not None
        return columns | {
            names[at]: np.strings.replace(cleaned(cells[at].to_numpy()), ",", ".") for at in numeric
        }

    return Table(columns, np.arange(skipped, count) + 1, texts)


def _parse(
    text: str, separator: str, mark: str, numeric: list[int], width: int
) -> pd.DataFrame | None:
    try:
        frame = pd.read_csv(
            BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            decimal=mark,
            header=None,
            dtype={at: object for at in range(width) if at not in numeric},
            na_values=dict.fromkeys(numeric, EMPTY),
            keep_default_na=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
            **EXACT,
        )
    except ValueError:
        return None
    return frame if frame.shape[1] == width else None


def _is_regular(frame: pd.DataFrame, text: str, numeric: list[int], mark: str) -> bool:
    """Whether numbers are numbers, and there is no empty row, comment or code such as 007."""
    kinds = {frame[at].dtype.kind for at in numeric}
    if not kinds or not kinds <= {"i", "f"} or frame[numeric].isna().all(axis=1).any():
        return False
    return "\n#" not in text and not ("i" in kinds and re.search(rf"0(?<![\w{mark}+-]0)\d", text))
