"""Long, regular text, which pandas parses many times faster than the cell-by-cell reader."""

import csv
import re
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.reader.grid import cleaned, text_rows
from surrobench.tables.reader.layout import table_of
from surrobench.tables.reader.numbers import Table
from surrobench.tables.reader.source import check_limits

END_LINES, FEWEST_LINES = 150, 2000
EMPTY = ["", "nan", "NaN", "NA", "#N/A"]
OPTIONS = {"header": None, "keep_default_na": False, "quoting": csv.QUOTE_NONE, "low_memory": False}
EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}  # later, the default


def read_in_bulk(text: str, separator: str) -> Table | None:
    """The table, if pandas accounts for every line and agrees with the careful reader's ends."""
    text = text.rstrip("\n")
    if (count := text.count("\n") + 1) < FEWEST_LINES:
        return None
    both = text.split("\n", END_LINES)[:-1] + text.rsplit("\n", END_LINES)[1:]
    try:
        ends = table_of(text_rows("\n".join(both), separator), separator)
    except InputError:
        return None
    names, skipped = list(ends.columns), int(ends.lines[0]) - 1
    check_limits(count - skipped + 1, len(names))
    rest, lines = text.split("\n", skipped)[-1], np.arange(skipped, count) + 1
    if '"' in rest or "\n#" in rest:
        return None
    numeric = [at for at, name in enumerate(names) if ends.columns[name].dtype != object]
    mark = "," if separator != "," and re.search(r"\d,\d", "\n".join(both[skipped:])) else "."
    parse = partial(pd.read_csv, sep=separator.replace(" ", r"\s+"), decimal=mark, **OPTIONS)
    kinds = {at: object for at in range(len(names) + 1) if at not in numeric}
    missing = dict.fromkeys(numeric, EMPTY)
    try:
        frame = parse(BytesIO(rest.encode()), dtype=kinds, na_values=missing, **EXACT)
    except ValueError:
        return None
    if len(frame) != len(lines) or not _is_regular(frame, rest, separator, len(names), numeric):
        return None
    columns = {}
    for at, name in enumerate(names):
        columns[name] = frame[at].to_numpy() if at in numeric else cleaned(frame[at]).astype(object)
        found = np.r_[columns[name][: END_LINES - skipped], columns[name][-END_LINES:]]
        if not np.array_equal(found, ends.columns[name], equal_nan=at in numeric):
            return None

    def texts() -> dict[str, Array]:
        cells = parse(BytesIO(rest.replace(mark, ".").encode()), dtype=object, usecols=numeric)
        return columns | {names[at]: cells[at].str.strip().to_numpy() for at in numeric}

    return Table(columns, lines, texts)


def _is_regular(frame: pd.DataFrame, text: str, sep: str, width: int, numeric: list[int]) -> bool:
    """Whether numbers are numbers, and there is no short, long or empty row, or code like 007."""
    if frame.shape[1] < width or (frame.iloc[:, width:] != "").any(axis=None):
        return False
    kinds, last = {frame[at].dtype.kind for at in numeric}, frame[width - 1]
    even = text.count(sep) == frame.size - len(frame)
    short = (last.isna() | (last == "")).any() if sep == " " else not even
    if short or not kinds <= {"i", "f"} or frame[numeric].isna().all(axis=1).any():
        return False
    return not ("i" in kinds and re.search(rf"0(?<![\w{'.,'.strip(sep)}+-]0)\d", text))
