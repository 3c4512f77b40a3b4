"""A program that reads points as CSV on standard input, and prints a line for each."""

import csv
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.simulators.printed import STDOUT, end_of, printed_in
from surrobench.simulators.programs import run_program
from surrobench.simulators.readings import number_in, with_exponent
from surrobench.simulators.solver import Batch, Ending, Solver, matched
from surrobench.store.ledger import Point, Run, Value
from surrobench.wording import counted

STDIN = "points.csv"
SINGLE_PRECISION = 2e-7  # A program may echo its inputs from 32-bit numbers.
LONGEST_LINE = 100_000  # Longer ones are no values, and the csv module refuses them.


class Line(NamedTuple):
    text: str
    echo: dict[str, str]  # the inputs that it repeats
    results: dict[str, Value]  # empty for a line of text


def form_of(line: str) -> str:
    return re.sub(r"[-+]?\d[\d.]*(e[-+]?\d+)?", "0", line.strip())


@dataclass(frozen=True, eq=False, kw_only=True)
class PipedProgram(Solver):
    words: tuple[str, ...]

    @property
    def call(self) -> Any:
        return ["command", *self.words]

    def start(self, batch: Batch, folder: Path) -> Ending:
        with (folder / STDIN).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([self.inputs, *batch.points])
        with (folder / STDIN).open("rb") as stdin:
            return run_program(self.words, self.folder, folder, stdin)

    def collect(self, batch: Batch, folder: Path, ending: Ending | None) -> dict[int, Run]:
        printed, count = end_of(folder / STDOUT), len(batch.points)
        is_clean = bool(ending and not ending.reason)
        lines = self._lines(printed if is_clean else printed.rpartition("\n")[0], batch.chatter)
        values = [line for line in lines if line.results]
        if ending and ending.reason and len(values) >= count:
            return {}  # It answered all and then objected, to which of them is not known.
        if count == 1 and len(values) == 1:
            answers = {0: values[0]}
        elif count == 1 and is_clean:
            said = f"; the last line is {lines[-1].text!r:.80}" if lines else ""
            reason = f"printed {counted(len(values), 'line')} of values for one point{said}"
            return {0: self._run(batch, folder, ending, 0, {}, reason, "")}
        elif values and values[0].echo:
            answers = self._by_echo(values, batch.points, is_clean)
        else:
            answers = _by_order(lines, count, is_clean)
        return {
            row: self._run(batch, folder, ending, row, line.results, "", line.text)
            for row, line in answers.items()
        }

    def _run(
        self,
        batch: Batch,
        folder: Path,
        ending: Ending | None,
        row: int,
        results: dict[str, Value],
        reason: str,
        line: str,
    ) -> Run:
        count = len(batch.points)
        seconds = ending.seconds / count if ending else 0.0
        status = "ok" if results else "failed"
        reason = "" if results else reason or f"printed {line!r:.80} in place of its values"
        output = printed_in(folder) if count == 1 else line
        return Run(batch.points[row], status, reason, seconds, results, batch.name, output)

    def _lines(self, printed: str, chatter: list[str]) -> list[Line]:
        """Without the header, and without text that it is known to print in any case."""
        header: list[str] = []
        lines: list[Line] = []
        names = (*self.inputs, *self.outputs)
        for text in filter(str.strip, printed.splitlines()):
            cells = [cell.strip() for cell in next(csv.reader([text[:LONGEST_LINE]]))]
            may_be_header = not header and not any(map(_is_number, cells))
            if may_be_header and (found := matched(names, cells, names)):
                inputs = {cell: name for name, cell in found.items() if name in self.inputs}
                header, lines = [inputs.get(cell, cell) for cell in cells], []
                continue
            columns = header or [f"#{number}" for number in range(1, len(cells) + 1)]
            row = dict(zip(columns, cells, strict=True)) if len(columns) == len(cells) else {}
            echo = {name: row.pop(name) for name in self.inputs if name in row}
            results: dict[str, Value] = {name: number_in(cell) for name, cell in row.items()}
            are_numbers = [isinstance(value, float) for value in results.values()]
            if not (echo or any(are_numbers) and (header or all(are_numbers) or "" in cells)):
                results = {}
            if results or form_of(text) not in chatter:
                lines.append(Line(text, echo, results))
        return lines

    def _by_echo(self, lines: list[Line], points: list[Point], is_clean: bool) -> dict[int, Line]:
        """A line belongs to the only point that it repeats, to as many digits as it has."""
        names = list(lines[0].echo)
        columns = [np.array([p[self.inputs.index(name)] for p in points]) for name in names]
        exact: dict[tuple[Any, ...], list[int]] = {}
        for row, values in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
            exact.setdefault(values, []).append(row)
        candidates = []
        for line in lines:
            pairs = list(zip(columns, line.echo.values(), strict=True))
            key = tuple(cell if own.dtype.kind == "U" else number_in(cell) for own, cell in pairs)
            rows = exact.get(key) or np.flatnonzero(np.all([_near(*p) for p in pairs], axis=0))
            candidates.append(rows)
        is_whole = is_clean and len(lines) == len(points)
        if is_whole and all(row in rows for row, rows in enumerate(candidates)):
            return dict(enumerate(lines))
        found: dict[int, list[Line]] = {}
        for line, rows in zip(lines, candidates, strict=True):
            if len(rows) == 1:
                found.setdefault(int(rows[0]), []).append(line)
        return {row: own[0] for row, own in found.items() if len(own) == 1}


def _by_order(lines: list[Line], count: int, is_clean: bool) -> dict[int, Line]:
    """Nothing, where a line may belong to another point than it seems to."""
    values = [line for line in lines if line.results]
    if is_clean:
        return dict(enumerate(next((own for own in (values, lines) if len(own) == count), [])))
    first_text = next((row for row, line in enumerate(lines) if not line.results), len(lines))
    return dict(enumerate(lines[:first_text])) if len(values) <= count else {}


def _near(column: Array, cell: str) -> Array:
    if column.dtype.kind == "U":
        return np.asarray(column == cell)
    value = number_in(cell)
    if isinstance(value, str) or not np.isfinite(value):
        return np.zeros(len(column), dtype=bool)
    last_digit = 10.0 ** int(Decimal(with_exponent(cell)).as_tuple().exponent)
    return np.asarray(np.abs(column - value) <= last_digit / 2 + SINGLE_PRECISION * abs(value))


def _is_number(cell: str) -> bool:
    return isinstance(number_in(cell), float)
