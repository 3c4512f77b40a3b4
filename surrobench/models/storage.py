"""The model file: a NumPy archive of arrays and one JSON header. It holds no pickle."""

import dataclasses
import io
import json
import os
import zipfile
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import surrobench
from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.store.files import replace_file

FORMAT = "surrobench model"
FORMAT_VERSION = 1
PACKAGE = "surrobench."
MOVED = {"scaling": "predictors.scaling", "gaussian_process": "predictors.gaussian_process"}
MOVED |= {name: f"models.kernel.{name}" for name in ("kriging", "rbf", "lssvr")}
ONLY_BUILT_IN = "only surrobench's own models can be saved, since a model file holds no code"


@dataclass(frozen=True)
class ModelFile:
    models: dict[str, Any]  # by target
    inputs: tuple[str, ...] | None = None  # None for a model that was fitted on a plain array
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    cv_nrmse: dict[str, float] = field(default_factory=dict)
    constants: dict[str, float] = field(default_factory=dict)  # columns that never varied


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Writes a fitted model. `surrobench predict` calls its output y."""
    if not hasattr(model, "input_bounds_"):
        built_in = type(model).__module__.startswith(PACKAGE)
        raise InputError("fit the model before saving it" if built_in else ONLY_BUILT_IN)
    names = getattr(model, "feature_names_in_", None)
    write_file(ModelFile({"y": model}, None if names is None else tuple(names)), Path(path))


def load(path: str | os.PathLike[str], target: str | None = None) -> Any:
    """The model in a file. `target` picks one where the file holds several."""
    file = read_file(Path(path))
    if target is None and len(file.models) > 1:
        raise InputError(f"{path} holds models of {', '.join(file.models)}; pick one with target=")
    if target is not None and target not in file.models:
        raise unknown("target", target, file.models)
    model = file.models[target or next(iter(file.models))]
    if file.inputs and file.levels:
        return _with_categories(model, file.inputs, file.levels)
    if file.inputs:
        model.feature_names_in_ = np.array(file.inputs, dtype=object)
    return model


def _with_categories(model: Any, inputs: tuple[str, ...], levels: dict[str, Any]) -> Any:
    """A pipeline that takes categories as the user's table names them."""
    import pandas as pd
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    from surrobench.tables.values import encode_inputs

    def encode(X: Any) -> Array:
        frame = X if hasattr(X, "columns") else pd.DataFrame(X, columns=inputs).infer_objects()
        return encode_inputs(frame, inputs, levels, "X")

    encoder = FunctionTransformer(encode)
    encoder.feature_names_in_ = np.array(inputs, dtype=object)
    return make_pipeline(encoder, model)


def check_replaceable(path: Path) -> None:
    """A slip on the command line must not cost the user a table."""
    if path.suffix != ".sbm" and path.is_file() and path.stat().st_size:
        try:
            read_file(path)
        except InputError:
            raise InputError(
                f"{path} exists and is not a model file; choose another name"
            ) from None


def write_file(file: ModelFile, path: Path) -> None:
    arrays: list[Array] = []
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "surrobench": surrobench.__version__,
        "inputs": file.inputs,
        "levels": file.levels,
        "cv_nrmse": file.cv_nrmse,
        "constants": file.constants,
        "ranges": {target: model.input_bounds_.tolist() for target, model in file.models.items()},
        "models": {target: _encode(model, arrays) for target, model in file.models.items()},
    }
    np.savez_compressed(content := io.BytesIO(), *arrays)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(header))
    replace_file(path, content.getvalue())


def read_file(path: Path) -> ModelFile:
    try:
        handle = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        with handle, np.load(handle, allow_pickle=False) as archive:
            if archive.zip.testzip():
                raise zipfile.BadZipFile
            header = json.loads(archive["header.json"])
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {header['format_version']}, and this surrobench "
                    f"reads up to {FORMAT_VERSION}; upgrade to a newer one"
                )
            return ModelFile(
                {target: _decode(model, archive) for target, model in header["models"].items()},
                header["inputs"] and tuple(header["inputs"]),
                {name: tuple(levels) for name, levels in header["levels"].items()},
                header["cv_nrmse"],
                header["constants"],
            )
    except InputError:
        raise
    except Exception:  # zipfile, zlib, json and NumPy each have their own ways to fail
        raise InputError(f"{path} is damaged, or is not a surrobench model file") from None


def _encode(value: Any, arrays: list[Array]) -> Any:
    """JSON for `value`. What JSON lacks becomes an object whose first key names the kind."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if type(value) is tuple:
        return {"tuple": _encode(list(value), arrays)}
    if type(value) is dict:
        return {"dict": _encode([list(item) for item in value.items()], arrays)}
    if not _is_storable(type(value)):
        raise InputError(ONLY_BUILT_IN)
    home = type(value).__module__.removeprefix(PACKAGE)
    module = next((old for old, new in MOVED.items() if new == home), home.removeprefix("models."))
    name = f"{module}:{type(value).__name__}"
    state = {
        key: _encode(part, arrays)
        for key, part in vars(value).items()
        if not key.startswith("_") and key != "feature_names_in_"
    }
    return {"object": name, "state": state}


def _decode(value: Any, archive: Any) -> Any:
    match value:
        case list():
            return [_decode(item, archive) for item in value]
        case {"array": position}:
            return archive[f"arr_{position}"]
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"dict": items}:
            return dict(_decode(items, archive))
        case {"object": name, "state": state}:
            module, _, attribute = name.partition(":")
            cls = getattr(import_module(PACKAGE + MOVED.get(module, f"models.{module}")), attribute)
            if not _is_storable(cls):
                raise TypeError(name)
            built = object.__new__(cls)
            vars(built).update({key: _decode(part, archive) for key, part in state.items()})
            return built
    return value


def _is_storable(cls: type) -> bool:
    is_plain = dataclasses.is_dataclass(cls) or issubclass(cls, BaseEstimator)
    return is_plain and cls.__module__.startswith(PACKAGE)
