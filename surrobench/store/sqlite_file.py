"""Opening one of our SQLite files, and saying what is wrong with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from surrobench.errors import InputError

DISK_FULL = "If the disk is full, free some space and run again; finished {} are kept"


class Format(NamedTuple):
    schema: str
    application: int
    version: int
    holds: str  # such as "cells"
    if_damaged: str  # the remedy


@contextmanager
def connect(path: Path | None, format: Format, timeout: float) -> Iterator[sqlite3.Connection]:
    """Creates the file if need be. With no path, the database is in memory."""
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=timeout)) as connection:
            _check(connection, path, format)
            yield connection
    except sqlite3.OperationalError as error:
        raise InputError(
            f"cannot write {path}: {error}. {DISK_FULL.format(format.holds)}"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}); {format.if_damaged}") from None


def _check(connection: sqlite3.Connection, path: Path | None, format: Format) -> None:
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        connection.executescript(format.schema)
    if connection.execute("PRAGMA application_id").fetchone()[0] != format.application:
        raise InputError(f"{path} was not written by surrobench; choose another folder")
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > format.version:
        raise InputError(
            f"{path} has format version {found}, and this surrobench reads up to {format.version}; "
            "upgrade to a newer one"
        )
