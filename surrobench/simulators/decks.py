"""A program that reads an input deck and writes result files, in a folder for each run."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from surrobench.errors import InputError
from surrobench.simulators.printed import printed_in
from surrobench.simulators.programs import run_program
from surrobench.simulators.readings import Reading
from surrobench.simulators.solver import Batch, Ending, Solver
from surrobench.simulators.templates import Template
from surrobench.store.ledger import Run, Value


@dataclass(frozen=True, eq=False, kw_only=True)
class DeckProgram(Solver):
    words: tuple[str, ...]  # as typed
    located: tuple[str, ...]  # with the paths by which a run finds the program and its scripts
    templates: tuple[Template, ...]
    copies: dict[str, Path]  # by their names in a run's folder
    readings: tuple[Reading, ...]  # one for each output

    has_run_folders: ClassVar = True

    @property
    def call(self) -> Any:
        return ["deck", [template.name for template in self.templates], *self.words]

    def prepare(self) -> None:
        if any(reading.column for reading in self.readings):
            import surrobench.tables.values  # noqa: F401

    def start(self, batch: Batch, folder: Path) -> Ending:
        values = dict(zip(self.inputs, batch.points[0], strict=True))
        try:
            decks = {template.name: template.filled(values) for template in self.templates}
        except InputError as error:
            return Ending(str(error), 0.0)
        for name in (*self.copies, *decks):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, source in self.copies.items():
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, folder / name)
        for name in (*decks, *(reading.file for reading in self.readings)):
            if not (folder / name).is_dir():  # A copied result would pass for this run's.
                (folder / name).unlink(missing_ok=True)
        for name, content in decks.items():
            (folder / name).write_bytes(content)
            if name in (word.removeprefix("./") for word in self.words[:1]):
                (folder / name).chmod(0o755)
        return run_program(self.located, folder, folder, None)

    def collect(self, batch: Batch, folder: Path, ending: Ending | None) -> dict[int, Run]:
        if ending is None or ending.reason:
            return {}
        run = Run(batch.points[0], "ok", "", ending.seconds, {}, batch.name, printed_in(folder))
        run = run._replace(results={own.key: own.read(folder) for own in self.readings})
        if self.verdict(run)[0] == "ok":
            self._remove_copies(folder)
        return {0: run}

    def reread(self, run: Run, home: Path) -> dict[str, Value]:
        unread = [reading for reading in self.readings if reading.key not in run.results]
        is_there = unread and (home / run.origin).is_dir()
        return {own.key: own.read(home / run.origin) for own in unread} if is_there else {}

    def values(self, run: Run) -> list[Value]:
        """From a table of runs they come by name."""
        gone = "it was not read when the run was made, and there is no folder to read it from"
        pairs = zip(self.outputs, self.readings, strict=True)
        return [run.results.get(reading.key, run.results.get(x, gone)) for x, reading in pairs]

    def _remove_copies(self, folder: Path) -> None:
        """A large mesh need not be kept once for each run."""
        for name, source in self.copies.items():
            copy = folder / name
            is_file = copy.is_file() and source.is_file()
            if is_file and copy.stat().st_mtime_ns == source.stat().st_mtime_ns:
                copy.unlink()
