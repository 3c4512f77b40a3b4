"""Rows of delimited text.

`csv` does the parsing, but not the choice of separator: sniffers take decimal commas for
separators. The right one is that which gives rows of equal length that hold numbers.
"""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from surrobench.errors import InputError
from surrobench.tables.reader.grid import Rows
from surrobench.tables.reader.numbers import is_number

# Commas and spaces also occur inside cells, so the other separators have a head start.
HEAD_START = {"\t": 0.6, ";": 0.6, "|": 0.55, ",": 0.25, " ": 0.0}
NO_SEPARATOR = "\x1f"
DOS_END = "\x1a"
SAMPLE_ROWS = 60


def find_separator(text: str) -> str:
    lines = (match[0] for match in re.finditer(".+", text))
    sample = list(islice((line for line in lines if line.strip()[:1] not in "#"), SAMPLE_ROWS))
    scores = {separator: _score(sample, separator) for separator in HEAD_START}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else NO_SEPARATOR


def text_rows(text: str, separator: str) -> Rows:
    return _split(text.removesuffix(DOS_END).split("\n"), separator)


def _split(lines: list[str], separator: str) -> Rows:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # The last, empty line is swallowed only by a quotation mark that is never closed.
    ended = (line + "\n" for line in [*lines, ""])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            if reader.line_num > len(lines):
                if row:
                    break
                return
            yield line, row
            line = reader.line_num + 1
    raise InputError(f"line {line} has a quotation mark that is never closed")


def _score(sample: list[str], separator: str) -> float:
    """The share of rows of the usual length plus the share of their cells that are numbers."""
    rows = []
    with suppress(InputError):
        for _, row in _split(sample, separator):
            rows.append(row)
    widths = Counter(len(row) for row in reversed(rows))
    if not rows or (width := widths.most_common(1)[0][0]) < 2:
        return 0.0
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:40] if cell]
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    if separator == " " and not numbers:
        return 0.0
    return HEAD_START[separator] + widths[width] / len(rows) + numbers + bool(numbers)
