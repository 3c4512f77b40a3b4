"""What tables are made from: the records of a grid's cells."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config

KEY = ["problem", "sampling", "size", "n", "noise", "model"]
SCENARIO = KEY[:-1]  # the models of one scenario are compared with each other


class Row(NamedTuple):
    """One KEY of the grid, and where in the store its records are."""

    problem: str
    sampling: str
    size: str
    n: int
    noise: float
    model: str
    record_key: str
    truth_keys: dict[str, tuple[str, bool]]  # by study or loop: key, and whether per replica
    picks_points: bool

    @property
    def key(self) -> tuple[Any, ...]:
        return self[: len(KEY)]


class About(NamedTuple):
    """What tables say of a problem."""

    inputs: list[str]
    response: str | None
    target: str | None = None
    families: str | None = None


class Cell(NamedTuple):
    replica: int
    status: str
    message: str
    record: dict[str, Any]  # by study; empty unless the status is ok
    truth: dict[str, Any]  # by study


@dataclass
class Series:
    """The cells of one KEY that have ended."""

    row: Row
    cells: list[Cell]

    def __post_init__(self) -> None:
        self.done = [cell for cell in self.cells if cell.status == "ok"]
        self.failed = len(self.cells) - len(self.done)

    def values(self, study: str, name: str) -> Array:
        return np.array([cell.record[study][name] for cell in self.done], dtype=float)

    def mean(self, study: str, name: str) -> float:
        return float(self.values(study, name).mean()) if self.done else np.nan

    def first(self, study: str) -> dict[str, Any]:
        """What only the first replica records; empty if that has not ended well."""
        return self.done[0].record[study] if self.done and self.done[0].replica == 0 else {}


@dataclass
class Results:
    config: Config
    problems: dict[str, About]
    series: list[Series]  # sorted by KEY
    tables: dict[str, Any] = field(default_factory=dict)  # those made so far

    def truths(self, study: str) -> dict[str, Any]:
        """By problem, for a study whose truth does not depend on the cell."""
        cells = ((s.row.problem, cell) for s in self.series for cell in s.cells[:1])
        return {problem: cell.truth[study] for problem, cell in cells if study in cell.truth}


def by_scenario(series: Iterable[Series]) -> Iterator[list[Series]]:
    found: dict[tuple[Any, ...], list[Series]] = {}
    for one in series:
        found.setdefault(one.row.key[:-1], []).append(one)
    return iter(found.values())
