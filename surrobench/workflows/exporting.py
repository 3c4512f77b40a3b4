"""The command export."""

import logging
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from os import PathLike
from pathlib import Path

from surrobench.errors import InputError, unknown
from surrobench.exporting import SUFFIXES
from surrobench.exporting.description import MARK, Description
from surrobench.exporting.text import NAME
from surrobench.models import storage
from surrobench.models.base import Surrogate
from surrobench.models.saved import Saved
from surrobench.store.files import replace_file
from surrobench.wording import counted, listed
from surrobench.workflows.options import FilePath, check_destination

log = logging.getLogger("surrobench")

HEAD = 1024  # bytes, within which source code bears the mark
# Once its user has saved a workbook, it is no longer "last modified by" the export.
MARKED_PARTS = {"docProps/core.xml": "lastModifiedBy>", "modelDescription.xml": 'generationTool="'}
MARKED_SOURCE = re.compile(rf"(function .*\n)?(//|#|%) {MARK} ".encode())


def export(
    model: FilePath | Surrogate | Mapping[str, Surrogate],
    to: str | None = None,
    out: FilePath | None = None,
    *,
    name: str | None = None,
    targets: str | Sequence[str] = (),
) -> Path:
    """Writes a fitted model so that it predicts without surrobench, and returns the file's path.

    Parameters:
        model: A model file, a fitted model, or models by target.
        to: c, python, matlab, excel or fmu. Default: by the suffix of `out`.
        out: The file to write. Only an earlier export is replaced.
        name: Of the function. Default: predict; for matlab, excel and fmu, the file's own.
        targets: Those to export, in this order. Default: all.
    """
    if out is None:
        raise InputError("name the file to write, with out=")
    path = Path(out)
    to = _format(to, path)
    check_destination(path)
    if path.is_file() and path.stat().st_size and not _is_export(path):
        raise InputError(
            f"{path} exists and is not an export as surrobench wrote it; move it, or choose "
            "another name"
        )
    described = Description.of(_name(name, to, path), _chosen(model, targets))
    replace_file(path, import_module(f"surrobench.exporting.{to}").write(described))
    inputs, outputs = ([x.name for x in each] for each in (described.inputs, described.outputs))
    log.info(
        "Wrote %s: %s (%s), and %s (%s).",
        *(path, counted(len(inputs), "input"), listed(inputs)),
        *(counted(len(outputs), "output"), listed(outputs)),
    )
    return path


def _format(to: str | None, path: Path) -> str:
    implied = next((kind for kind, suffix in SUFFIXES.items() if suffix == path.suffix), None)
    if to is None and implied is None:
        raise InputError(f"say what {path} is to be, with --to: {listed(SUFFIXES)}")
    if (to := str(to or implied)) not in SUFFIXES:
        raise unknown("format", to, SUFFIXES)
    if to != implied:
        log.warning("Other programs will expect the name of %s to end in %s.", path, SUFFIXES[to])
    return to


def _name(name: str | None, to: str, path: Path) -> str:
    if to == "matlab" and name not in (None, path.stem):
        log.warning("MATLAB calls a function by its file's name, so rename it to %s.m.", name)
    if name is not None:
        return name
    is_own = to in ("matlab", "excel") or (to == "fmu" and NAME.fullmatch(path.stem))
    return path.stem if is_own else "predict"


def _chosen(
    model: FilePath | Surrogate | Mapping[str, Surrogate], targets: str | Sequence[str]
) -> list[Saved]:
    models = storage.saved_of(
        storage.load_all(model) if isinstance(model, str | PathLike) else model
    )
    by_target = {saved.provenance.target: saved for saved in models}
    wanted = dict.fromkeys([targets] if isinstance(targets, str) else targets)
    for target in wanted:
        if target not in by_target:
            raise unknown("target", target, by_target)
    return [by_target[target] for target in wanted or by_target]


def _is_export(path: Path) -> bool:
    with suppress(Exception):  # zipfile and zlib each have their own ways to fail
        with path.open("rb") as file:
            if MARKED_SOURCE.match(file.read(HEAD)):
                return True
        with zipfile.ZipFile(path) as archive:
            parts = MARKED_PARTS.keys() & archive.namelist()
            return any(f"{MARKED_PARTS[x]}{MARK}".encode() in archive.read(x) for x in parts)
    return False
