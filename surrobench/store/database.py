"""The SQLite file that keeps every finished piece of work. Only the driver writes to it."""

import io
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.store.sqlite_file import Format, connect

FILE_NAME = "store.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SRBN")
COMMIT_SECONDS = 0.2
BUSY_SECONDS = 30  # for which another command may hold the file
# Starts the key of a sample that cost nothing. Release 0.1.0 stored paid ones too.
REDRAWABLE = "free "

# The default rollback journal, since a write-ahead log does not work on network file systems.
SCHEMA = f"""
BEGIN;
CREATE TABLE records (key TEXT, replica INTEGER, status TEXT, value TEXT, UNIQUE (key, replica));
CREATE TABLE samples (key TEXT PRIMARY KEY, points BLOB);
CREATE TABLE plan (only INTEGER PRIMARY KEY, value TEXT);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
FORMAT = Format(SCHEMA, APPLICATION_ID, FORMAT_VERSION, "cells", "move it away to start again")


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.committed_at = time.monotonic()

    def finished_replicas(self, key: str) -> set[int]:
        """Failures do not count, so that they are tried again."""
        query = "SELECT replica FROM records WHERE key = ? AND status = 'ok'"
        return {replica for (replica,) in self.db.execute(query, (key,))}

    def records(self, key: str, replicas: int) -> dict[int, tuple[str, Any]]:
        """By replica: the status, and the measurements or the reason why there are none."""
        query = "SELECT replica, status, value FROM records WHERE key = ? AND replica < ?"
        rows = self.db.execute(query + " ORDER BY replica", (key, replicas))
        return {replica: (status, _DECODER.decode(value)) for replica, status, value in rows}

    def put_record(self, key_and_replica: tuple[str, int], status: str, value: Any) -> None:
        row = (*key_and_replica, status, _ENCODER.encode(value))
        self.db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def has_sample(self, key: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM samples WHERE key = ?", (key,)).fetchone())

    def sample(self, key: str) -> Array:
        (points,) = self.db.execute("SELECT points FROM samples WHERE key = ?", (key,)).fetchone()
        return np.load(io.BytesIO(points))

    def sample_keys(self) -> set[str]:
        return {key for (key,) in self.db.execute("SELECT key FROM samples")}

    def put_sample(self, key: str, points: Array) -> None:
        np.save(content := io.BytesIO(), points)
        self.db.execute("INSERT OR REPLACE INTO samples VALUES (?, ?)", (key, content.getvalue()))
        self.commit()

    def plan(self) -> Any:
        found = self.db.execute("SELECT value FROM plan").fetchone()
        return found and json.loads(found[0])

    def put_plan(self, plan: Any) -> None:
        self.db.execute("DELETE FROM records WHERE status != 'ok'")
        self.db.execute("INSERT OR REPLACE INTO plan VALUES (1, ?)", (json.dumps(plan),))
        self.commit()

    def clear(self) -> None:
        self.db.execute("DELETE FROM records")
        self.db.execute("DELETE FROM samples WHERE key LIKE ?", (f"{REDRAWABLE}%",))

    def commit_if_due(self) -> None:
        if time.monotonic() - self.committed_at > COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        self.db.commit()
        self.committed_at = time.monotonic()


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Creates the file if need be. With no path, gives an empty store in memory."""
    with connect(path, FORMAT, BUSY_SECONDS) as connection:
        try:
            yield Store(connection)
        finally:
            connection.commit()


def _lists_to_arrays(values: dict[str, Any]) -> dict[str, Any]:
    return {key: np.array(v) if isinstance(v, list) else v for key, v in values.items()}


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda array: array.tolist())
_DECODER = json.JSONDecoder(object_hook=_lists_to_arrays)
