"""A file's cells as text, before anything is known of their meaning."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, mode

import numpy as np
from numpy.dtypes import StringDType

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.store.csv_text import unescaped
from surrobench.tables.reader.numbers import is_number
from surrobench.tables.reader.source import check_limits

Rows = Iterator[tuple[int, str, list[str]]]  # each row's line number, line and cells
ROWS_AT_A_TIME = 256  # Python's strings take four times the memory of NumPy's
# Commas and spaces also occur inside cells, so the other separators have a head start.
HEAD_START = {"\t": 0.6, ";": 0.6, "│": 0.6, "|": 0.55, ",": 0.25, " ": 0.0}
NO_SEPARATOR = "\x01"
# What only frames a table: a ruled line, a closing bracket, a fence or a count of rows.
RULE = r"(?=\D*([-=_─-╿]{3}|\|:-|-:\||^\|-))[-=_─-╿\s#%!,;:+|]+"
FRAME = re.compile(rf"{RULE}|\s*\)\s*|```\w*|\(?\d+ rows?\b[^,;|\t]*")
SAMPLE_ROWS = 60


@dataclass(frozen=True)
class Grid:
    cells: Array  # (rows, columns), stripped; short rows are padded with ""
    lines: Array  # each row's line in the file, from 1
    texts: Array  # that line, before it was split
    widths: Array  # how many cells each row had before padding

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Array) -> "Grid":
        if not isinstance(rows, slice) and rows.all():
            return self
        return Grid(self.cells[rows], self.lines[rows], self.texts[rows], self.widths[rows])

    def row(self, at: int) -> list[str]:
        return self.cells[at, : self.widths[at]].tolist()

    def usual_width(self) -> int:
        """The commonest length of a row, less the empty cells that end all such rows."""
        width = mode(self.widths[::-1].tolist())
        return int(np.flatnonzero((self.cells != "")[self.widths == width].any(axis=0))[-1]) + 1


def cleaned(texts: object) -> Array:
    """The cells less the spaces around them, and the apostrophe that we write before `=A1`."""
    cells = np.strings.strip(np.asarray(texts, dtype=StringDType()))
    escaped = np.strings.startswith(cells, "'")
    cells[escaped] = [unescaped(cell) for cell in cells[escaped]]
    return cells


def grid_of(rows: Rows) -> Grid:
    """The rows that hold something."""
    blocks, heads, widest = [], [], 1
    while block := list(islice(rows, ROWS_AT_A_TIME)):
        heads += [(line, text, len(row)) for line, text, row in block]
        widest = max(widest, *(len(row) for _, _, row in block))
        check_limits(len(heads), widest - 1)  # a separator may end each line
        blocks.append(cleaned([row + [""] * (widest - len(row)) for _, _, row in block]))
    cells = np.empty((len(heads), widest), dtype=StringDType())
    for start, part in zip(range(0, len(heads), ROWS_AT_A_TIME), blocks, strict=True):
        cells[start : start + len(part), : part.shape[1]] = part
    if not (filled := (cells != "").any(axis=1)).any():
        raise InputError("the table is empty")
    lines, texts, widths = np.array(heads, dtype=object).T
    return Grid(cells, lines.astype(int), texts, widths.astype(int))[filled]


def find_separator(text: str) -> str:
    """Not by a sniffer, which takes decimal commas for separators."""
    lines = re.finditer(r"(?m)^(?! *(#|%|!|//)[^\d,;|\t]).*\S.*", text)  # all but comments
    sample = "\n".join(match[0] for match in islice(lines, SAMPLE_ROWS))
    scores = {NO_SEPARATOR: 0.0} | {each: _score(sample, each) for each in HEAD_START}
    return max(scores, key=scores.__getitem__)


def text_rows(text: str, separator: str) -> Rows:
    # The last, empty line is swallowed only by a quotation mark that is never closed.
    lines = ["" if FRAME.fullmatch(line) else line for line in text.split("\n")] + [""]
    spaced = (line.replace("\t", " ").strip() if separator == " " else line for line in lines)
    ended = (line.removesuffix("\x1a") + "\n" for line in spaced)  # DOS ends a file so
    reader, line = csv.reader(ended, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):
        for row in reader:
            if reader.line_num < len(lines):
                yield line, lines[line - 1], row
                line = reader.line_num + 1
    if line < len(lines):
        raise InputError(f"line {line} has a quotation mark that is never closed")


def _score(sample: str, separator: str) -> float:
    """The right separator gives rows of equal length that hold numbers, and the more the better."""
    rows: list[list[str]] = []
    with suppress(InputError):
        rows.extend(row for _, _, row in text_rows(sample, separator) if any(row))
    widths = np.array([len(row) for row in rows] or [0])
    shares = np.array([fmean(is_number(c.strip()) for c in row[:40]) for row in rows] or [0.0])
    is_numeric = shares > (0.5 if separator == " " else 0)  # `Al 7075` is one label
    width = np.bincount(widths, 1 + 2 * is_numeric + shares).argmax()  # titles outvote no data
    numbers = shares[widths == width].mean()
    score = HEAD_START[separator] + np.mean(widths == width) + numbers + bool(numbers)
    return score if width > 1 and (numbers or separator != " ") else 0.0
