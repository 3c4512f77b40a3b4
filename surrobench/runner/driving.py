"""The one loop around ask and tell, for every command that chooses a simulator's runs.

Each batch is noted before it is run. A command that was killed tells the same batches again,
making only the runs that are missing, and so goes on exactly as it would have.
"""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from surrobench.arrays import Array
from surrobench.execution.tasks import Progress
from surrobench.runner.batches import FIRST_FEW, FIRST_FEW_IF_PROVEN, AllFail
from surrobench.runner.benches import Bench, Key, keys_of
from surrobench.runs import Runs
from surrobench.store.files import replace_file
from surrobench.wording import counted

log = logging.getLogger("surrobench")

GROWTH_BETWEEN_NOTES = 1.3  # of the number of runs; a line for each would bury the answer


class Search(Protocol):
    def ask(self) -> Array:
        """The next points, or none. They depend only on what it has been told."""

    def tell(self, runs: Runs) -> None: ...


def drive(
    search: Search,
    bench: Bench,
    budget: int,
    question: str,
    standing: Callable[[], str],
    progress: Progress | None = None,
) -> Array:
    """Until the search ends or the bench has `budget` runs. Returns their points, in order.

    `question` is a key for all that decides the runs, and `standing` words the answer so far.
    """
    told: dict[Key, Array] = {}
    notebook, noted = bench.notebook(question), len(bench.points)
    if noted and notebook:
        log.info("%s: using the %s that it has.", bench.name, counted(noted, "run"))
    failed_in_a_row, patience = 0, FIRST_FEW
    for batch in _batches(search, bench, notebook, told):
        had = set(keys_of(bench.points))
        points = {key: x for key, x in zip(keys_of(batch), batch, strict=True) if key not in told}
        if not (points := _made(bench, points, had, budget)):
            continue
        runs = bench.run(np.array([*points.values()]))
        told |= points
        search.tell(runs)
        succeeded = np.any([runs.succeeded(name) for name in runs.outputs], axis=0)
        for key, is_ok in zip(points, succeeded, strict=True):
            failed_in_a_row = 0 if is_ok else failed_in_a_row + (key not in had)
            patience = FIRST_FEW_IF_PROVEN if is_ok else patience
        if progress:
            progress(f"Runs, {standing()}", len(told), max(budget, len(had)))
        if len(told) >= GROWTH_BETWEEN_NOTES * noted:
            noted = len(told)
            log.info("%s: after %s, %s.", bench.name, counted(noted, "run"), standing())
        if failed_in_a_row >= patience:
            log.warning("%s: %d runs in a row failed; no more are made.", bench.name, patience)
            break
    return np.array([*told.values()]).reshape(-1, len(bench.inputs))


def _made(bench: Bench, points: dict[Key, Array], had: set[Key], budget: int) -> dict[Key, Array]:
    """Those of the points that the bench has, once it has run as many as the budget allows."""
    allowed = had.union([key for key in points if key not in had][: max(budget - len(had), 0)])
    if X := [point for key, point in points.items() if key in allowed]:
        with suppress(AllFail):  # So many have then failed in a row that the loop ends.
            bench.run(np.array(X))
    has = set(keys_of(bench.points))
    return {key: point for key, point in points.items() if key in has}


def _batches(
    search: Search, bench: Bench, notebook: Path | None, told: dict[Key, Array]
) -> Iterator[Array]:
    """Those that this question has had, then the bench's other runs, then what the search asks."""
    noted: list[list[list[float]]] = []
    with suppress(OSError, ValueError):  # Without the notes no run is lost, only their order.
        noted = json.loads(notebook.read_bytes()) if notebook else []
    yield from map(np.array, noted.copy())
    kept = bench.points
    batch = kept[[key not in told for key in keys_of(kept)]]
    while len(batch) or len(batch := search.ask()):
        noted.append(batch.tolist())
        if notebook:
            replace_file(notebook, json.dumps(noted).encode())
        before = len(told)
        yield batch
        if len(told) == before:  # It asks for nothing new, or for more than the budget allows.
            return
        batch = batch[:0]
