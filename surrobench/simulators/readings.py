"""Reading one result from the files that a run leaves."""

import json
import re
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from surrobench.errors import InputError
from surrobench.simulators.printed import end_of
from surrobench.store.ledger import Value

# As in 1.5D+02 and, where three digits leave no room for the letter, 1.5-105.
FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)|(?<=\d)(?=[-+]\d{3}$)")
NUMBER = re.compile(r"[-+]?(\d*\.\d+[-+]\d{3}(?![\d.])|(\d+\.?\d*|\.\d+)[eEdD][-+]?\d+|\d*\.?\d+)")
TAKE: dict[str, Callable[[Any], Any]] = {
    "first": lambda v: v[0],
    "last": lambda v: v[-1],
    "min": np.min,
    "max": np.max,
}


def with_exponent(text: str) -> str:
    """Fortran's notation in Python's. Without a point, 10-200 is no number."""
    is_real = "." in text or "d" in text.lower()
    return FORTRAN_EXPONENT.sub("e", text.strip()) if is_real else text


def number_in(text: str) -> float | str:
    """Or why there is none."""
    try:
        return float(with_exponent(text).replace("_", "?"))
    except ValueError:
        return f"{text!r:.80} is not a number"


def _number_matched(match: re.Match[str]) -> float | str:
    """A pattern that goes on after its group may be cutting fields of fixed width apart."""
    group = min(match.re.groups, 1)
    text, end = match[group] or "", match.end(group)
    whole = NUMBER.match(match.string, end - len(text.lstrip())) if text.strip() else None
    if whole and whole.end() > end and (match.end() == end or not match.string[end].isdigit()):
        return f"the pattern takes only {text.strip()!r} of the number {whole[0]}"
    return number_in(text)


@dataclass(frozen=True)
class Reading:
    file: str
    pattern: str | None
    column: str | None
    take: str  # of several values: first, last, min, max, or all as a curve

    @cached_property
    def key(self) -> str:
        return json.dumps(astuple(self))

    def read(self, folder: Path) -> Value:
        path = folder / self.file
        if not path.is_file():
            return f"there is no file {self.file}"
        try:
            found = self._matches(path) if self.pattern else self._column(path)
        except InputError as error:
            return str(error).replace(str(path), self.file)
        if self.take in ("first", "last"):
            found = [TAKE[self.take](found)]
        for value in found:
            if isinstance(value, str):
                return f"in {self.file}, {value}"
        if len(found) == 1:
            return found[0]
        return [*map(float, found)] if self.take == "all" else float(TAKE[self.take](found))

    def _matches(self, path: Path) -> list[float | str]:
        text = end_of(path).replace("\r\n", "\n")
        if found := list(re.finditer(self.pattern or "", text, re.MULTILINE)):
            return [*map(_number_matched, found)]
        raise InputError(f"nothing in {self.file} matches {self.pattern}")

    def _column(self, path: Path) -> list[float | str]:
        from surrobench.tables.reader import read_table
        from surrobench.tables.values import column_in, numbers_in

        table = read_table(path)
        if found := numbers_in(table, column_in(table, self.column or "")).tolist():
            return found
        raise InputError(f"{self.file} has no rows")
