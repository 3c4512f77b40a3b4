"""The files that may decide a simulator's results.

Some are sure to: those that the config names, and the Python that they import. What else a program
opens cannot be seen from outside, so it is taken to read every file that those mention.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from surrobench.execution.imports import imported_by
from surrobench.store import database, ledger

CODE = {
    ".py",
    ".sh",
    ".bash",
    ".so",
    ".m",
    ".jl",
    ".r",
    ".pl",
    ".rb",
    ".js",
    ".tcl",
    ".lua",
    ".awk",
}
NEVER_READ = {".log", ".pyc"}
SYSTEM = ("/usr/", "/bin/", "/lib", "/etc/", "/dev/", "/proc/", "/sys/", "/var/log/")
SEARCHED_BYTES = 2_000_000  # of each file, for mentions of others
MOST_IN_A_FOLDER = 2000  # A folder with more files is an archive or an installation.
WORD = re.compile(r"[A-Za-z_][\w-]*")
PATH = re.compile(r"(?<![\w.~/+-])[\w.~/+-]*[A-Za-z][\w.~/+-]*")
QUOTED = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")
# The end of a name that is put together as the program runs: *.dat, {name}.dat, "$1.dat", ".dat"
COMPUTED_SUFFIX = re.compile(r"""(?:[*}]|%\d*[sd]|\$\w+|(?<=[\s(+,=])["'])(\.\w+)(?=["'\s;)]|$)""")


class Source(NamedTuple):
    path: Path
    is_sure: bool
    is_named: bool  # in full, so that it matters when it appears


class Mentions(NamedTuple):
    words: set[str]
    paths: set[str]
    quoted: set[str]
    suffixes: set[str]


@dataclass(frozen=True)
class Sources:
    folder: Path  # the config's
    sure: tuple[Path, ...]  # files and folders
    text: str  # the command, and the labels of levels in quotes
    program: Path | None
    unread: tuple[str, ...]  # patterns

    def scan(self) -> dict[str, Source]:
        """By their paths from the config's folder."""
        found: dict[Path, Source] = {}
        waiting = [Source(file, True, True) for path in self.sure for file in files_in(path)]
        waiting += self._mentioned(_mentions(self.text), self.folder, True)
        while waiting:
            source = waiting.pop(0)
            path = Path(os.path.normpath(source.path))
            known = found.get(path)
            if (
                known
                and known[1:] >= source[1:]
                or not source.is_sure
                and self.is_unread(self._name(path))
            ):
                continue
            found[path] = source._replace(path=path)
            if path.suffix == ".py":
                helpers = imported_by(path, [path.parent, self.folder, *_own_python_path()])
                waiting += [Source(helper, source.is_sure, True) for helper in helpers]
            if not known and not _is_installed(path):
                with suppress(OSError):
                    mentions = _mentions_in(path, stamp(path))
                    waiting += self._mentioned(mentions, path.parent, is_code(path))
        named = {self._name(path): source for path, source in found.items()}
        if self.program and Path(os.path.normpath(self.program)) not in found:
            named[f"the program {self.program.name}"] = Source(self.program, False, False)
        return named

    def _mentioned(self, mentions: Mentions, home: Path, by_code: bool) -> Iterator[Source]:
        homes = dict.fromkeys([self.folder, home])
        names = mentions.paths | mentions.quoted
        for folder in homes:
            for path in entries_of(folder):
                is_module = is_code(path) or _is_package(path)
                stem = path.name.partition(".")[0]
                if path.name in names and (path.is_file() or path.name in mentions.quoted):
                    yield from (Source(file, False, file == path) for file in files_in(path))
                elif by_code and (
                    stem in (mentions.words if is_module else mentions.quoted)
                    or path.suffix in mentions.suffixes
                ):
                    yield from (Source(file, False, False) for file in files_in(path))
            for name in (name for name in names if "/" in name and name.strip("./~")):
                path = Path(os.path.normpath(folder / os.path.expanduser(name)))  # noqa: PTH111
                if not _is_installed(path) and not self.folder.is_relative_to(path):
                    yield from (Source(file, False, file == path) for file in files_in(path))
        if ".." in mentions.quoted or {"parent", "parents", "dirname"} & mentions.words:
            for path in entries_of(home.parent):
                if path.name in mentions.quoted and not self.folder.is_relative_to(path):
                    yield from (Source(file, False, False) for file in files_in(path))

    def is_unread(self, name: str) -> bool:
        return Path(name).suffix in NEVER_READ or any(fnmatch(name, own) for own in self.unread)

    def _name(self, path: Path) -> str:
        """Only files nearby move with the config."""
        name = os.path.relpath(path, self.folder)
        return str(path) if name.startswith("../../../") else name


def is_code(path: Path) -> bool:
    is_script = not path.suffix and os.path.isfile(path) and os.access(path, os.X_OK)  # noqa: PTH113
    return path.suffix.lower() in CODE or is_script


def stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does. It starts with the time of that."""
    try:
        status = path.stat()
    except OSError:
        return (0,)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def digest_of(path: Path) -> str:
    return _digest(path, stamp(path))


@lru_cache(maxsize=4096)
def _digest(path: Path, _: tuple[int, ...]) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "blake2b").hexdigest()[:32]
    except OSError:
        return ""


@lru_cache(maxsize=4096)
def _mentions_in(path: Path, _: tuple[int, ...]) -> Mentions:
    with path.open("rb") as file:
        return _mentions(file.read(SEARCHED_BYTES).decode(errors="replace"))


def _mentions(text: str) -> Mentions:
    paths = {name.rstrip(".") for name in PATH.findall(text)}
    last_parts = {name.rpartition("/")[2] for name in paths}  # as of "$HERE/params.txt"
    inner = {name.lstrip("/") for name in paths}
    quoted, suffixes = set(QUOTED.findall(text)), set(COMPUTED_SUFFIX.findall(text))
    return Mentions(set(WORD.findall(text)), paths | last_parts | inner, quoted, suffixes)


def entries_of(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def files_in(path: Path) -> list[Path]:
    """Not those of results, kept runs, installations and hidden folders."""
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        return [] if path.name in (ledger.FILE_NAME, database.FILE_NAME) else [path]
    files: list[Path] = []
    for folder, inner, names in os.walk(path):
        if {ledger.FILE_NAME, database.FILE_NAME, "pyvenv.cfg"}.intersection(names):
            inner.clear()
            continue
        inner[:] = sorted(name for name in inner if name[0] != "." and name != "__pycache__")
        files += filter(Path.is_file, (Path(folder, name) for name in sorted(names)))
        if len(files) > MOST_IN_A_FOLDER:
            break
    return files


def _is_package(path: Path) -> bool:
    return any(entry.suffix in (".py", ".so") for entry in entries_of(path))


def _is_installed(path: Path) -> bool:
    libraries = (f"{prefix}/lib/" for prefix in (sys.prefix, sys.base_prefix))
    is_system = str(path).startswith((*SYSTEM, *libraries, f"{sys.prefix}/bin/"))
    return is_system and not str(path).startswith("/usr/src/")


def _own_python_path() -> list[Path]:
    """Where the user's packages are, if they are not installed as copies."""
    entries = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), *sys.path[1:]]
    return [Path(x) for x in entries if x.startswith("/") and not _is_installed(Path(x, "x"))]
