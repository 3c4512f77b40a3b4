"""Makes new runs, and keeps each as it ends."""

import json
import logging
import re
import shutil
import sqlite3
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from surrobench.errors import Failure, InputError
from surrobench.execution.tasks import Outcome, Shared, Task
from surrobench.runner.engine import Engine
from surrobench.runner.pace import Pace
from surrobench.runner.scratch import Scratch
from surrobench.runner.watch import Watch
from surrobench.simulators.declared import Declared
from surrobench.simulators.piped import form_of
from surrobench.simulators.printed import printed_in
from surrobench.simulators.solver import LEAST_FREE_BYTES, Batch, Harvest, attempt, prepare, salvage
from surrobench.store.ledger import Ledger, Point, Run, point_key
from surrobench.store.sqlite_file import DISK_FULL

log = logging.getLogger("surrobench")

FIRST_FEW = 5  # runs that may fail alike before the rest is called off
FIRST_FEW_IF_PROVEN = 20  # for a simulator that has worked before, and may be in a bad region
RESERVE, RESERVE_BYTES = ".reserve", 500_000  # given up when the disk is full, to store results
# How a script fails whose np.loadtxt has made a table of one row into a vector.
NEEDS_TWO_ROWS = re.compile(r"^[\w.]*(Index|Axis|Type)Error", re.MULTILINE)


class AllFail(Failure):
    """The first runs have failed alike."""


def pending_of(ledger: Ledger, declared: Declared) -> list[Path]:
    """The notes of calls that were begun, and whose runs are not in the ledger."""
    return sorted(ledger.folder.glob(f".pending-{declared.call}-*"))


def recover(ledger: Ledger, declared: Declared) -> None:
    """Keeps what had been finished when an earlier command was killed."""
    for note in pending_of(ledger, declared):
        try:
            version, *fields = json.loads(note.read_bytes())
        except (ValueError, OSError):  # The call starts only once its note is whole.
            if not ledger.is_trial:
                note.unlink()
            continue
        batch = Batch(*fields)
        runs = salvage(declared.solver, batch, ledger.folder / batch.name).runs
        if not ledger.holds(version, batch.name):
            own = declared.solver.inputs
            inputs = next((v.inputs for v in ledger.versions() if v.number == version), [*own])
            order = [*map(own.index, inputs)]  # --reuse may have changed it.
            points = ([run.point[at] for at in order] for run in runs.values())
            pairs = zip(runs.values(), points, strict=True)
            ledger.add(version, (run._replace(point=point) for run, point in pairs))
            ledger.commit()
        if not ledger.is_trial:
            _tidy(ledger, declared, batch, bool(runs))


def _note_of(ledger: Ledger, declared: Declared, batch: Batch) -> Path:
    return ledger.folder / f".pending-{declared.call}-{batch.name}"


def _tidy(ledger: Ledger, declared: Declared, batch: Batch, has_runs: bool) -> None:
    if not (has_runs and declared.solver.has_run_folders):
        shutil.rmtree(ledger.folder / batch.name, ignore_errors=True)
    _note_of(ledger, declared, batch).unlink(missing_ok=True)


class Batches:
    """An iterator of tasks, which runs dry while it waits for those under way."""

    def __init__(
        self, watch: Watch, scratch: Scratch, engine: Engine, earlier: Collection[Run]
    ) -> None:
        self.watch, self.engine, self.ledger = watch, engine, watch.ledger
        self.declared, self.solver = watch.declared, watch.declared.solver
        self.scratch = None if engine.is_width_chosen else scratch
        is_proven = any(self.solver.verdict(run)[0] == "ok" for run in earlier)
        self.few = FIRST_FEW_IF_PROVEN if is_proven else FIRST_FEW
        self.pace = Pace(self.declared.timeout)
        self.pace.count(earlier)
        self.waiting: deque[Point] = deque()
        self.again: deque[Point] = deque()  # from calls that went wrong
        self.under_way: dict[str, tuple[Batch, float]] = {}  # with the time of their start
        self.killed: set[tuple[float | str, ...]] = set()
        self.chatter: set[str] = set()
        self.failures: list[str] = []  # their reasons
        self.is_cleared = False  # The first few have not all failed alike.
        self.least = 1  # points in a call
        self.takes_one = not self.solver.is_program or self.solver.has_run_folders
        self.made = 0
        self.unsaved: list[Run] = []
        self.trouble: Exception | None = None  # for which no further run starts

    def make(self, points: Sequence[Point], keep: Callable[[list[Run]], None]) -> None:
        # The first few come from all over the table, whose top may lie in a failing corner.
        first = dict.fromkeys(np.linspace(0, len(points) - 1, self.few).astype(int).tolist())
        self.waiting += (points[row] for row in first | dict.fromkeys(range(len(points))))
        with suppress(OSError):
            if not (self.ledger.folder / RESERVE).exists():
                (self.ledger.folder / RESERVE).write_bytes(bytes(RESERVE_BYTES))
        for outcome in self.engine.pool.run(self, lambda _: self.solver):
            if outcome:
                batch, started = self.under_way.pop(outcome.name)
                runs = self._runs_of(batch, outcome)
                if self.scratch:
                    self.scratch.after_call(any(run.status == "ok" for run in runs))
                self._store(batch, runs, started)
                self._judge(runs)
                keep(runs)
            if self.engine.progress:
                self.engine.progress("Runs", self.made, len(points))
        if self.unsaved:
            rows: list[Sequence[object]] = [(*self.solver.inputs, *self.solver.outputs)]
            rows += [(*run.point, *self.solver.values(run)) for run in self.unsaved]
            table = "\n".join(",".join(map(str, row)) for row in rows)
            log.warning("These runs have ended, and could not be stored:\n%s", table)
        with suppress(sqlite3.OperationalError):  # The next command then asks about the files.
            self.watch.look()
            self.ledger.commit()
        self.watch.tell()
        if self.trouble:
            raise self.trouble

    def __iter__(self) -> "Batches":
        return self

    def __next__(self) -> Task:
        is_alone = self.scratch and not self.scratch.is_safe
        width, busy = 1 if is_alone else self.engine.pool.width, len(self.under_way)
        is_on_trial = not self.is_cleared and self.made + busy >= max(self.few, width)
        if self.trouble or busy >= width or is_on_trial or not (self.again or self.waiting):
            raise StopIteration
        is_single = self.solver.has_run_folders or not self.is_cleared
        size = min(max(self.least, 1 if is_single else self.pace.size), len(self.waiting))
        points = (
            [self.again.popleft()] if self.again else [self.waiting.popleft() for _ in range(size)]
        )
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}"
        batch = Batch(
            name, points * self.least if len(points) == 1 else points, sorted(self.chatter)
        )
        try:
            self.watch.check_unedited()
            if shutil.disk_usage(self.ledger.folder).free < LEAST_FREE_BYTES:
                raise OSError(0, "no space is left")
            note = json.dumps([self.watch.version.number, *batch])
            _note_of(self.ledger, self.declared, batch).write_text(note)
        except (OSError, InputError) as error:
            self.trouble = self._unwritable(error.strerror) if isinstance(error, OSError) else error
            raise StopIteration from None
        if self.scratch:
            self.scratch.before_call()
        self.under_way[name] = batch, time.time()
        arguments = (Shared(f"solver {id(self.solver)}"), batch, self.ledger.folder)
        return Task(name, attempt, arguments, self.declared.timeout, prepare)

    def _runs_of(self, batch: Batch, outcome: Outcome) -> list[Run]:
        """Those that it settles. The other points are queued again."""
        folder, count = self.ledger.folder / batch.name, len(batch.points)
        is_whole = outcome.status == "ok"
        harvest: Harvest = outcome.value if is_whole else salvage(self.solver, batch, folder)
        runs, ending = list(harvest.runs.values()), harvest.ending
        left = [point for row, point in enumerate(batch.points) if row not in harvest.runs]
        if count == 1 and not self.takes_one and runs:
            if NEEDS_TWO_ROWS.search(runs[0].output):
                self.least = 2
                self.waiting.appendleft(batch.points[0])
                return []
            self.takes_one = runs[0].status == "ok"
        if count == 2 and batch.points[0] == batch.points[1]:
            count, runs, left = 1, runs[:1], [] if runs else left[:1]
        is_killed = outcome.is_lost or bool(ending and ending.was_killed)
        reason = ending.reason if ending and is_whole else outcome.value
        if harvest.obstacle:
            self.trouble = InputError(f"{self.solver.name}: {harvest.obstacle}")
        elif not left:
            if ending:
                self.pace.note(1 if count <= self.least else count, ending.seconds)
        elif count > 1:
            self.pace.has_failed = True
            self.again += left
        elif is_killed and point_key(left[0]) not in self.killed:
            self.killed.add(point_key(left[0]))
            self.again += left
        elif outcome.is_lost and self.solver.is_program:
            self.trouble = Failure(f"{self.solver.name}: {reason}; run again to go on")
        else:
            status = "failed" if is_whole else outcome.status
            seconds = self.declared.timeout or 0.0 if status == "timeout" else 0.0
            reason = reason or "printed no values"
            runs = [Run(left[0], status, reason, seconds, {}, batch.name, printed_in(folder))]
        return runs

    def _store(self, batch: Batch, runs: list[Run], started: float) -> None:
        """What cannot be stored stays in its folder, for the next command to recover."""
        for is_last_try in (False, True):
            try:
                if any(run.status == "ok" for run in runs):
                    self.watch.look(started)
                self.ledger.add(self.watch.version.number, runs)
                self.ledger.commit()
            except sqlite3.OperationalError as error:
                self.ledger.db.rollback()
                self.trouble = self._unwritable(str(error))
                (self.ledger.folder / RESERVE).unlink(missing_ok=True)
                self.unsaved += [run for run in runs if is_last_try and run.status == "ok"]
            else:
                _tidy(self.ledger, self.declared, batch, bool(runs))
                return

    def _judge(self, runs: list[Run]) -> None:
        self.made += len(runs)
        self.pace.count(runs)
        if len(runs) == 1 and runs[0].status == "ok" and not self.solver.has_run_folders:
            self.chatter = self.chatter or set(map(form_of, runs[0].output.splitlines()))
        if self.is_cleared:
            return
        self.failures += [self.solver.verdict(run)[1] for run in runs]
        forms = Counter(map(form_of, self.failures))
        self.is_cleared = "" in forms or len(forms) > 1
        is_all = self.made >= self.few and not self.under_way
        if not self.is_cleared and is_all and (self.waiting or self.again):
            self.trouble = self.trouble or AllFail(
                f"{self.solver.name}: the first {self.made} runs all failed alike, so no more were "
                f"started: {self.failures[0]}"
            )

    def _unwritable(self, cause: str | None) -> InputError:
        return InputError(
            f"cannot write in {self.ledger.folder}: {cause}. {DISK_FULL.format('runs')}"
        )
