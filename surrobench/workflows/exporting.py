"""The command export."""

import io
import logging
import re
import zipfile
from collections.abc import Mapping, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path

from surrobench.errors import InputError, unknown
from surrobench.exporting import SUFFIXES
from surrobench.exporting.description import Description
from surrobench.models import storage
from surrobench.models.base import Surrogate
from surrobench.models.saved import Saved
from surrobench.reporting.signature import BLANK, check_ours, signed
from surrobench.store.files import replace_file
from surrobench.wording import counted, listed
from surrobench.workflows.options import FilePath, check_destination

log = logging.getLogger("surrobench")

COMMENTS = {"c": "//", "python": "#", "matlab": "%"}  # The other formats are ZIP archives.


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
        out: The file to write. Only an earlier export that has not been edited is replaced.
        name: Of the function. Default: predict; for matlab, excel and fmu, the file's own.
        targets: Those to export, in this order. Default: all.
    """
    if out is None:
        raise InputError("name the file to write, with out=")
    path = Path(out)
    to = _format(to, path)
    check_destination(path)
    check_ours(path, "written by `export`")
    described = Description.of(_name(name, to, path), _chosen(model, targets))
    replace_file(path, _signed(import_module(f"surrobench.exporting.{to}").write(described), to))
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
    if to == "fmu":  # Its identifier must be one of C.
        return re.sub("^(?![A-Za-z])", "model_", re.sub(r"\W", "_", path.stem, flags=re.A))[:50]
    return path.stem if to in ("matlab", "excel") else "predict"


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


def _signed(content: bytes, to: str) -> bytes:
    note = f"Signed {BLANK}, so that it is not replaced once edited."
    if to in COMMENTS:
        return signed(content + f"\n{COMMENTS[to]} {note}\n".encode())
    with zipfile.ZipFile(draft := io.BytesIO(content), "a") as archive:
        archive.comment = note.encode()
    return signed(draft.getvalue())
