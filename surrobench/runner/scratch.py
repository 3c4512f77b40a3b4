"""Whether runs that share the config's folder write in it, and so might mix up their files."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from surrobench.simulators.declared import Declared
from surrobench.simulators.sources import entries_of, files_in, stamp
from surrobench.wording import listed

log = logging.getLogger("surrobench")

STANDARD_ERROR = 2


class Scratch:
    """Runs go one at a time until one has succeeded and left the folder as it was."""

    def __init__(self, declared: Declared) -> None:
        self.declared, self.folder = declared, declared.solver.folder
        self.is_safe = declared.solver.has_run_folders
        self.is_settled = self.is_safe

    def before_call(self) -> None:
        if not self.is_settled:
            self.entries, self.stamp = set(entries_of(self.folder)), stamp(self.folder)
            self.files = self._files()

    def after_call(self, has_succeeded: bool) -> None:
        if self.is_settled:
            return
        written = [name for name, now in self._files().items() if now != self.files.get(name)]
        if stamp(self.folder) != self.stamp and set(entries_of(self.folder)) == self.entries:
            written = written or ["a temporary file"]
        if written:
            log.warning(
                "%s wrote %s in the folder that its runs share, so they go one at a time. If they "
                "cannot disturb each other, give --jobs.",
                *(self.declared.solver.name, listed(sorted(written))),
            )
        self.is_safe = has_succeeded and not written
        self.is_settled = has_succeeded or bool(written)

    def _files(self) -> dict[str, tuple[int, ...]]:
        entries = (x for x in entries_of(self.folder) if x.name[0] != "." or os.path.isfile(x))  # noqa: PTH113
        paths = (path for entry in entries for path in files_in(entry) if not _is_our_log(path))
        stamps = {str(path.relative_to(self.folder)): stamp(path) for path in paths}
        return {x: own for x, own in stamps.items() if not self.declared.sources.is_unread(x)}


def _is_our_log(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(STANDARD_ERROR))
    return False
