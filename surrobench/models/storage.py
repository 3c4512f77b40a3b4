"""The model file: a NumPy archive and one JSON header, as docs/model-file.md describes."""

import hashlib
import io
import json
import math
import os
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import surrobench
from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.inputs import Inputs
from surrobench.models.base import Surrogate
from surrobench.models.provenance import Provenance
from surrobench.models.saved import Saved
from surrobench.models.success import Failures
from surrobench.predictors.tags import from_json, to_json
from surrobench.runs import Axis, Runs
from surrobench.store.files import replace_file

FORMAT = "surrobench model"
FORMAT_VERSION = 2
OF_FAILURES = ("X", "rows", "classifier")


def save(model: Surrogate | Mapping[str, Surrogate], path: str | os.PathLike[str]) -> None:
    """Writes a fitted model, or several by their targets. One that knows no target is called y."""
    models = saved_of(model)
    check_replaceable(Path(path))
    arrays: dict[str, Any] = {}

    def keep(array: Array) -> str:
        """Named by its content, so that what models share, such as their runs, is stored once."""
        digest = hashlib.sha256(f"{array.dtype} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).ravel().data)
        arrays.setdefault(name := digest.hexdigest()[:24], array)
        return name

    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "surrobench": surrobench.__version__,
        "models": [_entry(saved, keep) for saved in models],
    }
    np.savez_compressed(content := io.BytesIO(), **arrays)
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        text = json.dumps(header, default=_plain)
        archive.writestr(zipfile.ZipInfo("header.json"), text, zipfile.ZIP_DEFLATED)
    replace_file(Path(path), content.getvalue())


def saved_of(model: Surrogate | Mapping[str, Surrogate]) -> list[Saved]:
    if not isinstance(model, Mapping):
        return [Saved.of(model)]
    if not model:
        raise InputError("there is no model to save")
    return [Saved.of(one, str(target)) for target, one in model.items()]


def load(path: str | os.PathLike[str], target: str | None = None) -> Surrogate:
    """The model in a file. `target` picks one where the file holds several."""
    models = load_all(path)
    if target is None and len(models) > 1:
        raise InputError(f"{path} holds models of {', '.join(models)}; pick one with target=")
    if target is not None and target not in models:
        raise unknown("target", target, models)
    return models[next(iter(models)) if target is None else target]


def load_all(path: str | os.PathLike[str]) -> dict[str, Surrogate]:
    """The models in a file, by target."""
    try:
        handle = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        with handle, np.load(handle, allow_pickle=False) as archive:
            if archive.zip.testzip():
                raise zipfile.BadZipFile
            header, find = json.loads(archive["header.json"]), cache(archive.__getitem__)
            version = header["format_version"]
            if version <= FORMAT_VERSION:
                return {saved.provenance.target: saved.model() for saved in _read(header, find)}
    except Exception:  # zipfile, zlib, json and NumPy each have their own ways to fail
        raise InputError(f"{path} is damaged, or is not a surrobench model file") from None
    raise InputError(
        f"{path} has format version {version}, and this surrobench reads up to {FORMAT_VERSION}; "
        "upgrade to a newer one"
    )


def is_model_file(path: str | os.PathLike[str]) -> bool:
    if Path(path).is_file():  # A pipe can be read only once.
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return "header.json" in archive.namelist()
    return False


def check_replaceable(path: Path) -> None:
    """A slip must not cost the user a file that is not ours."""
    if path.is_file() and path.stat().st_size and not is_model_file(path):
        raise InputError(f"{path} exists and is not a model file; move it, or choose another name")


def _read(header: dict[str, Any], find: Callable[[str], Array]) -> list[Saved]:
    if header["format_version"] == 1:
        from surrobench.models.format_1 import migrated

        return migrated(header, find)
    return [_saved(entry, find) for entry in header["models"]]


def _entry(saved: Saved, keep: Callable[[Array], str]) -> dict[str, Any]:
    known, runs = saved.provenance, saved.provenance.runs
    axis = runs.axis if runs else None
    return {
        "target": known.target,
        "model": saved.name,
        "parameters": saved.parameters,
        "findings": saved.findings,
        "cv_nrmse": known.cv_nrmse if math.isfinite(known.cv_nrmse) else None,
        "inputs": known.inputs.names,
        "levels": known.inputs.labels,
        "constants": known.inputs.constants,
        "ranges": saved.ranges,
        "training_ranges": saved.training_bounds,
        "runs": _runs_entry(runs, keep) if runs else {},
        "coarse_runs": [_runs_entry(level, keep) for level in (runs.coarse if runs else ())],
        "axis": axis and {"name": axis.name, "steps": axis.steps, "columns": axis.columns},
        "leave_one_out": to_json(saved.left_out, keep),
        "predictor": to_json(saved.predictor, keep),
        "failures": known.failures and _failures_entry(known.failures, keep),
    }


def _runs_entry(runs: Runs, keep: Callable[[Array], str]) -> dict[str, Any]:
    columns = {"X": runs.X, "y": runs.y, "groups": runs.groups, "rows": runs.rows}
    return {key: to_json(array, keep) for key, array in columns.items()}


def _runs(entry: dict[str, Any], inputs: Inputs, find: Callable[[str], Array]) -> Runs:
    target, axes = entry["target"], {}
    if axis := entry.get("axis"):
        axes[target] = Axis(axis["name"], np.array(axis["steps"]), tuple(axis["columns"]))

    def level(stored: dict[str, Any]) -> Runs:
        X, y, groups, rows = (from_json(stored[key], find) for key in ("X", "y", "groups", "rows"))
        return Runs(inputs, X, {target: y}, groups, rows, axes)

    return replace(level(entry["runs"]), coarse=tuple(map(level, entry.get("coarse_runs", ()))))


def _failures_entry(failures: Failures, keep: Callable[[Array], str]) -> dict[str, Any]:
    stored = {key: to_json(getattr(failures, key), keep) for key in OF_FAILURES}
    return {"levels": failures.inputs.labels, "ranges": failures.inputs.bounds, **stored}


def _failures(entry: dict[str, Any], names: Inputs, find: Callable[[str], Array]) -> Failures:
    inputs = Inputs.of_columns(np.array(entry["ranges"]).T, names, entry["levels"])
    return Failures(inputs, **{key: from_json(entry[key], find) for key in OF_FAILURES})


def _saved(entry: dict[str, Any], find: Callable[[str], Array]) -> Saved:
    inputs = Inputs.of_columns(np.array(entry["ranges"]).T, entry["inputs"], entry["levels"])
    inputs, target = replace(inputs, constants=entry["constants"]), entry["target"]
    runs = _runs(entry, inputs, find) if entry["runs"] else None
    cv_nrmse = math.nan if entry["cv_nrmse"] is None else entry["cv_nrmse"]
    failures = _failures(entry["failures"], inputs, find) if entry.get("failures") else None
    return Saved(
        entry["model"],
        entry["parameters"],
        entry["findings"],
        Provenance(inputs, runs, target, cv_nrmse, failures),
        np.array(entry["training_ranges"]),
        from_json(entry["predictor"], find),
        from_json(entry["leave_one_out"], find),
    )


def _plain(value: Any) -> Any:
    """For what JSON lacks. A generator of random numbers has moved on, so it is not kept."""
    return None if isinstance(value, np.random.RandomState) else np.asarray(value).tolist()
