"""The SQLite file that keeps a simulator's runs. Rows are added, and never removed."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from surrobench.store.sqlite_file import Format, connect

FOLDER_NAME = "surrobench-runs"
FILE_NAME = "runs.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SRBR")
BUSY_SECONDS = 120  # for which another command may hold the file
SPREADSHEET_DIGITS = 15  # A point that has been through a spreadsheet is still the same point.
# The default rollback journal, since a write-ahead log does not work on network file systems.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS versions (
    number INTEGER PRIMARY KEY, token TEXT, name TEXT, call TEXT, inputs TEXT, files TEXT,
    is_retired INTEGER);
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY, version INTEGER, point TEXT, status TEXT, reason TEXT, seconds REAL,
    results TEXT, origin TEXT, output TEXT);
CREATE INDEX IF NOT EXISTS runs_by_version ON runs (version);
CREATE TABLE IF NOT EXISTS written (file TEXT PRIMARY KEY);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
FORMAT = Format(SCHEMA, APPLICATION_ID, FORMAT_VERSION, "runs", "restore it, or move it away")

Point = Sequence[float | str]  # as users write it: a category is its label
Value = float | list[float] | str  # a number, a curve, or why there is neither


class Run(NamedTuple):
    point: Point
    status: str  # how the call ended: ok, failed or timeout
    reason: str = ""
    seconds: float = 0.0
    results: dict[str, Value] = {}  # all that it gave, whether asked for or not
    origin: str = ""  # the name of its batch's folder, or where else it came from
    output: str = ""


class Version(NamedTuple):
    """A simulator as it was for a time."""

    number: int
    token: str  # differs between ledgers too
    name: str
    call: str
    inputs: list[str]
    files: dict[str, str]  # their digests
    is_retired: bool  # by the user's word, so that equal files do not bring it back


def point_key(point: Point) -> tuple[float | str, ...]:
    return tuple(
        float(f"{x:.{SPREADSHEET_DIGITS}g}") if isinstance(x, float) and x % 1 else x for x in point
    )


class Ledger:
    def __init__(self, connection: sqlite3.Connection, folder: Path, is_trial: bool) -> None:
        self.db, self.folder, self.is_trial = connection, folder, is_trial

    def versions(self) -> list[Version]:
        """The newest first."""
        rows = self.db.execute("SELECT * FROM versions ORDER BY number DESC")
        return [
            Version(number, token, json.loads(name), call, json.loads(inputs), json.loads(files), r)
            for number, token, name, call, inputs, files, r in rows
        ]

    def add_version(self, name: str, call: str, inputs: Sequence[str]) -> Version:
        row = (uuid.uuid4().hex, json.dumps(name), call, json.dumps(inputs))
        self.db.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, '{}', 0)", row)
        return self.versions()[0]

    def update(self, version: Version) -> Version:
        row = (json.dumps(version.name), version.call, json.dumps(version.files))
        query = "UPDATE versions SET name=?, call=?, files=?, is_retired=? WHERE number=?"
        self.db.execute(query, (*row, version.is_retired, version.number))
        return version

    def reorder(self, version: Version, inputs: list[str]) -> Version:
        """Puts the values of its points in the order of `inputs`."""
        order = [version.inputs.index(name) for name in inputs]
        for id, run in self.runs(version.number).items() if inputs != version.inputs else ():
            point = json.dumps([run.point[at] for at in order])
            self.db.execute("UPDATE runs SET point = ? WHERE id = ?", (point, id))
        query = "UPDATE versions SET inputs = ? WHERE number = ?"
        self.db.execute(query, (json.dumps(inputs), version.number))
        return version._replace(inputs=inputs)

    def cost(self, version: Version) -> tuple[int, float]:
        """Its number of runs, and their seconds."""
        query = "SELECT count(*), total(seconds) FROM runs WHERE version = ?"
        return self.db.execute(query, (version.number,)).fetchone()

    def runs(self, version: int, with_output: bool = False) -> dict[int, Run]:
        """By id, in the order made. A point that was tried again has several."""
        output = "output" if with_output else "''"
        rows = self.db.execute(
            f"SELECT id, point, status, reason, seconds, results, origin, {output} FROM runs "
            "WHERE version = ? ORDER BY id",
            (version,),
        )
        return {
            id: Run(json.loads(point), status, reason, seconds, json.loads(results), origin, said)
            for id, point, status, reason, seconds, results, origin, said in rows
        }

    def holds(self, version: int, origin: str) -> bool:
        query = "SELECT 1 FROM runs WHERE version = ? AND origin = ?"
        return bool(self.db.execute(query, (version, origin)).fetchone())

    def add(self, version: int, runs: Iterable[Run]) -> None:
        rows = (
            (version, json.dumps(r.point), *r[1:4], json.dumps(r.results), r.origin, r.output)
            for r in runs
        )
        self.db.executemany("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def set_results(self, id: int, results: dict[str, Any]) -> None:
        self.db.execute("UPDATE runs SET results = ? WHERE id = ?", (json.dumps(results), id))

    def written(self) -> set[str]:
        """The files that simulators have been seen to write."""
        return {json.loads(file) for (file,) in self.db.execute("SELECT file FROM written")}

    def mark_written(self, files: set[str], but_not: Iterable[str] = ()) -> None:
        for statement, names in (
            ("DELETE FROM written WHERE file = ?", but_not),
            ("INSERT OR IGNORE INTO written VALUES (?)", files),
        ):
            for name in names:
                self.db.execute(statement, (json.dumps(name),))

    def commit(self) -> None:
        if not self.is_trial:
            self.db.commit()


@contextmanager
def open_ledger(folder: Path, is_trial: bool = False) -> Iterator[Ledger]:
    """A trial leaves everything as it was."""
    path = folder / FILE_NAME
    is_absent = is_trial and not path.exists()
    with connect(None if is_absent else path, FORMAT, BUSY_SECONDS) as connection:
        # Making and deleting the journal for each run would take longer than writing it.
        connection.execute("PRAGMA journal_mode = PERSIST")
        yield Ledger(connection, folder, is_trial)
