"""A result folder. Its manifest lists what surrobench wrote; nothing else is ever touched."""

import fcntl
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

from surrobench.errors import InputError
from surrobench.seeds import digest
from surrobench.store.files import replace_file

log = logging.getLogger("surrobench")

MANIFEST = "manifest.json"
LOCK = ".surrobench-lock"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = _read_manifest(path / MANIFEST)

    @property
    def files(self) -> dict[str, str | None]:
        """Each file's digest, or None from when it is claimed until it is written."""
        return self.manifest.setdefault("files", {})

    def update(self, **entries: Any) -> None:
        self.manifest.update(entries)
        text = json.dumps(self.manifest, indent=1, ensure_ascii=False) + "\n"
        replace_file(self.path / MANIFEST, text.encode(errors="backslashreplace"))

    def relative(self, path: str | os.PathLike[str] | None) -> str | None:
        """A path as seen from here, which stays the same when a whole project is moved."""
        return None if path is None else os.path.relpath(Path(path).resolve(), self.path.resolve())

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.files and os.path.lexists(self.path / name):
                raise _foreign(self.path / name)

    def write(self, contents: Mapping[str, bytes]) -> None:
        self.check_free(contents)
        self._keep_edited(contents)
        for name in contents:
            if (self.path / name).is_symlink() and not self.holds([name]):
                (self.path / name).unlink()  # What it points to is not ours to replace.
        self.update(files=self.files | dict.fromkeys(contents))
        for name, content in contents.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            replace_file(self.path / name, content)
        self.update(files=self.files | {name: digest(c) for name, c in contents.items()})

    def holds(self, names: Iterable[str]) -> bool:
        """Whether these files are as they were written."""
        return all(
            (self.path / name).is_file()
            and self.files.get(name) == digest((self.path / name).read_bytes())
            for name in names
        )

    def remove(self, own: Iterable[str]) -> None:
        inside = self.path.resolve()
        names = [n for n in own if (self.path / n).parent.resolve().is_relative_to(inside)]
        self._keep_edited(names)
        for name in names:
            (self.path / name).unlink(missing_ok=True)
        self.update(files={name: found for name, found in self.files.items() if name not in names})

    def _keep_edited(self, names: Iterable[str]) -> None:
        """What the user has changed is theirs, and moves out of the way."""
        for name in names:
            path = self.path / name
            if self.files.get(name) and path.is_file() and not self.holds([name]):
                kept = path.with_stem(f"{path.stem}-edited-{digest(path.read_bytes())[:8]}")
                path.rename(kept)
                log.warning("%s had been edited, and is kept as %s.", path, kept.name)


def default_folder(name: str, source: str | os.PathLike[str]) -> Path:
    """results/<name>, or results/<name>-2 and so on where that holds another file's results."""
    if name.lower() in ("published", ".", ".."):
        raise InputError(f"results/{name} is not written to by default; give --out")
    numbered = (Path("results", f"{name}-{number}") for number in count(2))
    for folder in map(Folder, chain([Path("results", name)], numbered)):
        if folder.manifest.get("source") in (None, folder.relative(source)):
            break
    return folder.path


@contextmanager
def locked_folder(path: Path) -> Iterator[Folder]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = (path / LOCK).open("a")
    except OSError as error:
        cause = "it is a file" if path.is_file() else error.strerror
        raise InputError(f"cannot write to the folder {path}: {cause}") from None
    os.register_at_fork(after_in_child=lock.close)  # A worker must not keep the lock alive.
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another surrobench is already running in {path}") from None
        except OSError as error:
            raise InputError(
                f"cannot lock the folder {path}: {error.strerror}. The store needs a file system "
                "with locks; choose an --out on another, such as a local disk"
            ) from None
        yield Folder(path)


def _read_manifest(path: Path) -> dict[str, Any]:
    if not os.path.lexists(path):
        return {"written_by": "surrobench"}
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, OSError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("written_by") != "surrobench":
        raise _foreign(path)
    return manifest


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} was not written by surrobench and would be replaced; move it, or choose "
        "another --out"
    )
