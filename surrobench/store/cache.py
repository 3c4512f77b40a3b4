"""Fitted models, kept between commands in a folder of the user's own.

Nothing here is promised to last: a key covers the package's source, and an entry that cannot be
read or written is simply computed again.
"""

import os
import pickle
import re
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from surrobench.errors import InputError

DEFAULT_MEGABYTES = 2000
LARGEST_SHARE = 1 / 12  # for one entry, so that a model and its ten folds can be held together
ENTRY = re.compile(r"[0-9a-f]{32}\.fit.*")  # also a draft that a killed worker left


@dataclass
class Cache:
    folder: Path
    most_bytes: int
    fresh: bool = False  # whether to ignore what earlier commands left
    command: str = field(default_factory=lambda: uuid.uuid4().hex)
    untrimmed: int = 0  # bytes that this process has written

    def get(self, key: str) -> Any:
        """None where there is no such entry."""
        path = self.folder / f"{key}.fit"
        # A user's class decides how it is unpickled, and how that fails.
        with suppress(Exception), path.open("rb") as file:
            if pickle.load(file) == self.command or not self.fresh:
                os.utime(path)
                return pickle.load(file)
        return None

    def put(self, key: str, value: object) -> None:
        """A cluster's worker that does not share the folder keeps nothing."""
        with suppress(Exception):
            content = pickle.dumps(self.command) + pickle.dumps(value)
            if len(content) > LARGEST_SHARE * self.most_bytes:
                return
            with NamedTemporaryFile(prefix=f"{key}.fit", dir=self.folder) as draft:
                draft.write(content)
                draft.flush()
                Path(draft.name).replace(self.folder / f"{key}.fit")
                self.untrimmed += len(content)
        if self.untrimmed > LARGEST_SHARE * self.most_bytes:
            self.trim()

    def trim(self) -> None:
        """Removes the entries that were used longest ago, until the rest are within the bound."""
        self.untrimmed, entries, total = 0, [], 0
        for path in self.folder.glob("*.fit*"):
            with suppress(OSError):  # Another process may be trimming too.
                if ENTRY.fullmatch(path.name):
                    entries.append((path.stat(), path))
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > self.most_bytes:
                with suppress(OSError):
                    path.unlink()


@contextmanager
def open_cache(fresh: bool = False) -> Iterator[Cache]:
    """Where the folder cannot be written, or others can write it, fits last for this command."""
    megabytes = os.environ.get("SURROBENCH_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise InputError(f"SURROBENCH_CACHE_MB must be a whole number, not {megabytes!r}")
    home = os.environ.get("SURROBENCH_CACHE") or user_cache_path("surrobench")
    folder = Path(home, "fits").absolute()
    with ExitStack() as stack:
        if not int(megabytes) or not _is_private(folder):
            folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        cache = Cache(folder, (int(megabytes) or DEFAULT_MEGABYTES) * 10**6, fresh)
        stack.callback(cache.trim)
        yield cache


def _is_private(folder: Path) -> bool:
    """Entries hold the user's runs, and unpickling one runs code."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return False
    is_own = status.st_uid == os.getuid() and not status.st_mode & 0o022
    return is_own and os.access(folder, os.W_OK)
