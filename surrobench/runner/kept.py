"""A simulator with its runs: a point that it has been run at is never run again."""

import fcntl
import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.runner.batches import Batches, pending_of, recover
from surrobench.runner.engine import Engine
from surrobench.runner.scratch import Scratch
from surrobench.runner.watch import Watch
from surrobench.seeds import key_of
from surrobench.simulators.declared import Declared
from surrobench.simulators.piped import form_of
from surrobench.store.ledger import Ledger, Point, Run, Value, open_ledger, point_key
from surrobench.wording import counted

log = logging.getLogger("surrobench")

REASONS_SHOWN = 3


class KeptRuns:
    def __init__(self, watch: Watch, retry_failed: bool) -> None:
        self.watch, self.ledger, self.declared = watch, watch.ledger, watch.declared
        self.solver = self.declared.solver
        self.by_point: dict[tuple[float | str, ...], Run] = {}
        self.replaced = 0
        self.scratch = Scratch(self.declared)
        self.note(self.runs_of(watch.version.number))
        runs = self.by_point.items() if retry_failed else ()
        self.to_retry = {point for point, run in runs if not self.is_ok(run)}

    @property
    def key(self) -> str:
        """Changes whenever the outputs at some point do."""
        outputs = self.declared.spec.model_dump()["outputs"]
        return key_of(self.watch.version.token, self.replaced, list(outputs.items()))

    def runs_of(self, version: int, with_output: bool = False) -> list[Run]:
        """With the outputs that have been declared since they were made."""
        runs, is_current = [], version == self.watch.version.number
        for id, run in self.ledger.runs(version, with_output).items():
            if run.status == "ok" and (more := self.solver.reread(run, self.ledger.folder)):
                run = run._replace(results=run.results | more)
                if is_current:
                    self.ledger.set_results(id, run.results)
            runs.append(run)
        self.ledger.commit()
        return runs

    def note(self, runs: Iterable[Run]) -> None:
        for run in runs:
            key = point_key(run.point)
            self.replaced += key in self.by_point
            self.by_point[key] = run

    def add(self, runs: list[Run]) -> None:
        """Runs that were made elsewhere."""
        self.ledger.add(self.watch.version.number, runs)
        self.ledger.commit()
        self.note(runs)

    def is_ok(self, run: Run) -> bool:
        return self.solver.verdict(run)[0] == "ok"

    def points(self, X: Array) -> list[Point]:
        return self.solver.points(self.declared.inputs, X)

    def missing(self, points: Iterable[Point]) -> list[Point]:
        distinct = {point_key(point): point for point in points}
        return [
            p for key, p in distinct.items() if key not in self.by_point or key in self.to_retry
        ]

    def make(self, points: Sequence[Point], engine: Engine, announce: bool = True) -> None:
        """Runs the simulator at those of the points that it has not been run at."""
        if not (new := self.missing(points)):
            return
        if announce:
            kept = len(set(map(point_key, points))) - len(new)
            besides = f", beside {kept:,} already made" if kept else ""
            log.info("%s: %s%s.", self.solver.name, counted(len(new), "new run"), besides)
        self.to_retry -= set(map(point_key, new))
        Batches(self.watch, self.scratch, engine, self.by_point.values()).make(new, self.note)

    def at(self, points: Iterable[Point]) -> list[Run]:
        return [self.by_point.get(point_key(p)) or Run(p, "not run") for p in points]

    def outputs(self, runs: Sequence[Run]) -> dict[str, Array]:
        """A row a run, and NaN where it failed. Shorter curves end in NaN."""
        failed: list[Value] = [np.nan] * len(self.solver.outputs)
        rows = [self.solver.values(run) if self.is_ok(run) else failed for run in runs]
        names = enumerate(self.solver.outputs)
        return {name: _stacked([row[at] for row in rows]) for at, name in names}

    def tell_failures(self, runs: Sequence[Run]) -> None:
        verdicts = ((run, *self.solver.verdict(run)) for run in runs)
        failed = [(run, why) for run, status, why in verdicts if status not in ("ok", "not run")]
        if not failed:
            return
        name, first = self.solver.name, {form_of(why): (run, why) for run, why in failed[::-1]}
        log.warning(
            "%s: %s of %s failed; --retry-failed tries again.",
            *(name, f"{len(failed):,}", counted(len(runs), "run")),
        )
        for form, count in Counter(form_of(why) for _, why in failed).most_common(REASONS_SHOWN):
            run, why = first[form]
            point = ", ".join(
                f"{x}={v}" for x, v in zip(self.solver.inputs, run.point, strict=True)
            )
            folder = self.folder_of(run)
            log.warning(
                "  %d × like this: %s (%s)", count, why, f"see {folder}" if folder else point
            )

    def folder_of(self, run: Run) -> str:
        folder = self.ledger.folder / run.origin
        is_kept = self.solver.has_run_folders and run.origin and folder.is_dir()
        return os.path.relpath(folder) if is_kept else ""


def _stacked(values: list[Value]) -> Array:
    length = max((len(value) for value in values if isinstance(value, list)), default=0)
    if not length:
        return np.array(values, dtype=float)
    curves = np.full((len(values), length), np.nan)
    for curve, value in zip(curves, values, strict=True):
        curve[: np.size(value)] = value
    return curves


@contextmanager
def open_kept(
    simulators: Sequence[Declared], names: Collection[str], choice: Choice, is_trial: bool = False
) -> Iterator[dict[Declared, KeptRuns]]:
    """Waits for any other command that runs them. A trial neither waits nor changes anything."""
    with ExitStack() as stack:
        for lock in sorted({(own.home, own.call) for own in simulators if not is_trial}):
            stack.enter_context(_locked(*lock))
        ledgers: dict[Path, Ledger] = {}
        kept = {}
        for own in simulators:
            if own.home not in ledgers:
                ledgers[own.home] = stack.enter_context(open_ledger(own.home, is_trial))
            ledger = ledgers[own.home]
            watch = Watch(ledger, own, was_killed=bool(pending_of(ledger, own)))
            recover(ledger, own)
            watch.choose_version(choice, names)
            kept[own] = KeptRuns(watch, choice.retry_failed)
        yield kept


@contextmanager
def _locked(home: Path, call: str) -> Iterator[None]:
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = (home / f".lock-{call}").open("a")
        os.register_at_fork(after_in_child=lock.close)  # A worker must not keep the lock alive.
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.info("Waiting for another command, which is running this simulator.")
            fcntl.flock(lock, fcntl.LOCK_EX)
    except OSError as error:
        raise InputError(
            f"cannot keep runs in {home}: {error.strerror}; name another folder under `keep_in`, "
            "on a file system with locks"
        ) from None
    with lock:
        yield
