"""A file's cells as text, before anything is known of their meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.dtypes import StringDType

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.store.csv_text import unescaped
from surrobench.tables.reader.limits import check_shape

Rows = Iterator[tuple[int, list[str]]]  # each row with its line number
ROWS_AT_A_TIME = 256  # Python's strings take four times the memory of NumPy's


@dataclass(frozen=True)
class Grid:
    cells: Array  # (rows, columns), stripped; short rows are padded with ""
    lines: Array  # each row's line in the file, from 1
    widths: Array  # how many cells each row had before padding

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Array) -> "Grid":
        if not isinstance(rows, slice) and rows.all():
            return self
        return Grid(self.cells[rows], self.lines[rows], self.widths[rows])


def cleaned(texts: Array) -> Array:
    """The cells less the spaces around them, and the apostrophe that we write before `=A1`."""
    cells = np.strings.strip(texts.astype(StringDType(), copy=False))
    escaped = np.strings.startswith(cells, "'")
    cells[escaped] = [unescaped(cell) for cell in cells[escaped]]
    return cells


def grid_of(rows: Rows) -> Grid:
    """The rows that hold something."""
    blocks, lines, widths, widest = [], [], [], 0
    while block := list(islice(rows, ROWS_AT_A_TIME)):
        lines += [line for line, _ in block]
        widths += [len(row) for _, row in block]
        widest = max(widest, *widths[-len(block) :], 1)
        check_shape(len(lines), widest - 1)  # a separator may end each line
        padded = [row + [""] * (widest - len(row)) for _, row in block]
        blocks.append(np.array(padded, dtype=StringDType()))
    cells = np.empty((len(lines), widest), dtype=StringDType())
    for start, texts in zip(range(0, len(lines), ROWS_AT_A_TIME), blocks, strict=True):
        cells[start : start + len(texts), : texts.shape[1]] = cleaned(texts)
    grid = Grid(cells, np.array(lines), np.array(widths))[(cells != "").any(axis=1)]
    if not len(grid):
        raise InputError("the table is empty")
    return grid
