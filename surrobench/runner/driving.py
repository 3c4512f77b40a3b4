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
    at_first = noted = len(bench.points)
    notebook = bench.notebook(question)
    if at_first and notebook:
        log.info("%s: %s kept, which count and are used.", bench.name, counted(at_first, "run"))
    failed_in_a_row, has_worked = 0, False
    for batch in _batches(search, bench, notebook, told):
        had = set(keys_of(bench.points))
        fresh = {key: x for key, x in zip(keys_of(batch), batch, strict=True) if key not in told}
        new = [key for key in fresh if key not in had]
        for key in new[max(budget - len(had), 0) :]:
            del fresh[key]
        if not fresh:
            continue
        try:
            runs = bench.run(np.array([*fresh.values()]))
        except AllFail as error:
            log.warning("%s", error)
            break
        told |= fresh
        search.tell(runs)
        for row, key in enumerate(fresh):
            is_ok = any(runs[row : row + 1].succeeded(name)[0] for name in runs.outputs)
            has_worked, failed_in_a_row = has_worked or is_ok, (failed_in_a_row + (key in new))
            failed_in_a_row *= not is_ok
        if progress and new:
            progress(f"Runs ({standing()})" if standing() else "Runs", len(told), budget)
        if len(told) > at_first and len(told) >= GROWTH_BETWEEN_NOTES * noted and standing():
            log.info(
                "%s: after %s, %s.", bench.name, counted(noted := len(told), "run"), standing()
            )
        if failed_in_a_row >= (FIRST_FEW_IF_PROVEN if has_worked else FIRST_FEW):
            log.warning(
                "%s: %d runs in a row failed, so no more are made.", bench.name, failed_in_a_row
            )
            break
    return np.array([*told.values()]).reshape(-1, len(bench.inputs))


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
