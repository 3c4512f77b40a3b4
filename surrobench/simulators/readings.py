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

FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)")
TAKE: dict[str, Callable[[Any], Any]] = {
    "first": lambda v: v[0],
    "last": lambda v: v[-1],
    "min": np.min,
    "max": np.max,
}


def number_in(text: str) -> float | str:
    """Or why there is none."""
    try:
        return float(FORTRAN_EXPONENT.sub("e", text.strip()).replace("_", "?"))
    except ValueError:
        return f"{text!r:.80} is not a number"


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
        if found := re.findall(self.pattern or "", text, re.MULTILINE):
            return [*map(number_in, found)]
        raise InputError(f"nothing in {self.file} matches {self.pattern}")

    def _column(self, path: Path) -> list[float | str]:
        from surrobench.tables.reader import read_table
        from surrobench.tables.values import column_in, numbers_in

        table = read_table(path)
        if found := numbers_in(table, column_in(table, self.column or "")).tolist():
            return found
        raise InputError(f"{self.file} has no rows")
