"""What users' simulators have in common: each call leaves its traces in a folder of its own.

So whatever a call had finished can be collected later, though its worker or the driver was killed.
"""

import json
import math
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.simulators.printed import printed_in
from surrobench.store.ledger import Point, Run, Value
from surrobench.tables.lookup import find_column
from surrobench.wording import counted, listed

ENDING = ".surrobench-ending"
FULL = "the disk of {} is full. Free some space and run again; finished runs are kept"
LEAST_FREE_BYTES = 200_000  # With less, a failure may be the disk's and not the solver's.


class Batch(NamedTuple):
    """The points of one call."""

    name: str  # of its folder
    points: list[Point]
    chatter: list[str]  # the forms of lines that the program is known to print beside its values


class Ending(NamedTuple):
    reason: str  # empty if all went well
    seconds: float
    was_killed: bool = False  # from outside, which says nothing about the point
    returned: Any = None


class Harvest(NamedTuple):
    runs: dict[int, Run]  # by position in the batch; the other points have no answer
    ending: Ending | None
    obstacle: str = ""  # which is no run's fault, and would hit the next too


@dataclass(frozen=True, eq=False, kw_only=True)
class Solver:
    name: str
    inputs: tuple[str, ...]  # in the order of a point's values
    outputs: tuple[str, ...]
    folder: Path  # the config's

    is_program: ClassVar = True
    has_run_folders: ClassVar = False  # which are kept, and take one point each

    @property
    def call(self) -> Any:
        """What is called, apart from the content of files."""
        raise NotImplementedError

    def prepare(self) -> None:
        """What should count neither as a run's time nor towards its timeout."""

    def start(self, batch: Batch, folder: Path) -> Ending:
        raise NotImplementedError

    def collect(self, batch: Batch, folder: Path, ending: Ending | None) -> dict[int, Run]:
        """The runs that are finished. With no ending, the call was broken off."""
        raise NotImplementedError

    def reread(self, run: Run, home: Path) -> dict[str, Value]:
        """Results that were not asked for when the run was made."""
        return {}

    def values(self, run: Run) -> list[Value]:
        """One for each output: by name or, if no name speaks against it, by order."""
        results = run.results
        keys = _keys_for(self.outputs, own := tuple(results))
        if keys == own:
            return list(results.values())
        gave = f"{counted(len(results), 'value')} ({listed(results)})"
        return [results.get(key, f"it is not among the {gave}") for key in keys]

    def verdict(self, run: Run) -> tuple[str, str]:
        """The status and the reason, given the outputs that are now asked for."""
        if run.status != "ok":
            return run.status, run.reason
        for name, value in zip(self.outputs, self.values(run), strict=True):
            if isinstance(value, str):
                return "failed", f"{name}: {value}"
            if not all(map(math.isfinite, value if isinstance(value, list) else [value])):
                return "failed", f"{name} is NaN or infinite"
        return "ok", ""

    def points(self, inputs: Inputs, X: Array) -> list[Point]:
        columns = (inputs.column(name, X[:, inputs.index(name)]).tolist() for name in self.inputs)
        return list(zip(*columns, strict=True))

    def evaluate(self, inputs: Inputs, output: str, X: Array) -> Array:
        """In one call that is not kept, for the millions of points of a true span."""
        batch = Batch("", self.points(inputs, X), [])
        with tempfile.TemporaryDirectory() as folder:
            ending = self.start(batch, Path(folder))
            runs = self.collect(batch, Path(folder), ending)
        if ending.reason or len(runs) < len(X):
            raise InputError(f"{self.name} {ending.reason or 'did not answer every point'}")
        values = (self.values(runs[row]) for row in range(len(X)))
        at = self.outputs.index(output)
        return np.array([v[at] if v and isinstance(v[at], float) else np.nan for v in values])


def matched(names: Sequence[str], columns: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """The column of each name that has one. As in tables, `t` cannot stand in for another's `T`."""
    found = {}
    for name in names:
        with suppress(InputError):
            column = find_column(columns, name)
            if column == name or column not in others:
                found[name] = column
    return found


@lru_cache(maxsize=64)
def _keys_for(outputs: tuple[str, ...], keys: tuple[str, ...]) -> tuple[str, ...]:
    found = matched(outputs, keys, outputs)
    if len(keys) == len(outputs) and {*keys}.isdisjoint(outputs):  # noqa: SIM102
        if all(found.get(name, key) == key for name, key in zip(outputs, keys, strict=True)):
            return keys
    return tuple(found.get(name, name) for name in outputs)


def prepare(solver: Solver, *_: object) -> None:
    solver.prepare()


def attempt(solver: Solver, batch: Batch, home: Path) -> Harvest:
    """A worker's task. Dask repeats that of a lost worker, which must not repeat its runs."""
    is_shared = home.is_dir()
    folder = home / batch.name if is_shared else Path(tempfile.mkdtemp(prefix="surrobench-"))
    if (earlier := salvage(solver, batch, folder)).runs:
        return earlier
    shutil.rmtree(folder, ignore_errors=True)
    started = time.monotonic()
    try:
        folder.mkdir()
        ending = solver.start(batch, folder)._replace(seconds=time.monotonic() - started)
    except (OSError, InputError) as error:
        return Harvest({}, None, str(error))
    is_disk_full = shutil.disk_usage(folder).free < LEAST_FREE_BYTES
    if not (is_disk_full and ending.reason or ending.was_killed):
        try:
            (folder / ENDING).write_text(json.dumps(ending))
        except OSError:
            is_disk_full = True
    runs = _collect(solver, batch, folder, None if ending.was_killed else ending)
    if is_disk_full:
        runs = {row: run for row, run in runs.items() if solver.verdict(run)[0] == "ok"}
    if not is_shared and solver.has_run_folders:
        runs = {row: run._replace(origin=str(folder)) for row, run in runs.items()}
    elif not is_shared:
        shutil.rmtree(folder, ignore_errors=True)
    return Harvest(runs, ending._replace(returned=None), FULL.format(folder.parent) * is_disk_full)


def salvage(solver: Solver, batch: Batch, folder: Path) -> Harvest:
    ending = None
    with suppress(OSError, ValueError):
        ending = Ending(*json.loads((folder / ENDING).read_text()))
    return Harvest(_collect(solver, batch, folder, ending) if folder.is_dir() else {}, ending)


def _collect(solver: Solver, batch: Batch, folder: Path, ending: Ending | None) -> dict[int, Run]:
    """A call that goes wrong is a point's failure only if it had no other."""
    if ending and ending.reason and len(batch.points) == 1:
        why, seconds = ending.reason, ending.seconds
        return {0: Run(batch.points[0], "failed", why, seconds, {}, batch.name, printed_in(folder))}
    return solver.collect(batch, folder, ending)
