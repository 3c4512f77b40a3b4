"""A model or a function as something to call on points, and the box to call it on."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError


def own_names(model: Any) -> list[str]:
    """The names that a model or function gives its inputs; empty where it has none."""
    return [str(name) for name in getattr(model, "feature_names_in_", getattr(model, "inputs", ()))]


def input_names(model: Any, dim: int) -> list[str]:
    return own_names(model) or [f"x{i + 1}" for i in range(dim)]


def check_width(model: Any, dim: int, what: str) -> None:
    expected = getattr(model, "n_features_in_", len(own_names(model)))
    if expected and expected != dim:
        raise InputError(f"{what} must cover the model's {expected} input(s), not {dim}")


def check_whole(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}")


def as_input(model: Any, X: Array) -> Any:
    """X, with column names if the model was fitted with them."""
    if not hasattr(model, "feature_names_in_"):
        return X
    import pandas as pd

    return pd.DataFrame(X, columns=model.feature_names_in_)


def evaluator(model: Any) -> Evaluate:
    """Calls `model.predict`, or `model` itself, and refuses anything but one finite value a row."""
    call = getattr(model, "predict", model)
    if not callable(call):
        raise InputError(f"expected a fitted model or a function, not {type(model).__name__}")

    def evaluate(X: Array) -> Array:
        with np.errstate(all="ignore"):
            values = np.asarray(call(as_input(model, X)), dtype=float)
        if values.shape not in ((len(X),), (len(X), 1)):
            raise InputError(f"expected one value for each of {len(X)} points, not {values.shape}")
        values = values.ravel()
        finite = np.isfinite(values)
        if not finite.all():
            row = finite.argmin()
            place = zip(input_names(model, X.shape[1]), X[row].tolist(), strict=True)
            where = ", ".join(f"{name}={value!r}" for name, value in place)
            raise InputError(f"the output is {values[row]} at {where}")
        return values

    return evaluate


def as_pairs(bounds: Any) -> Array:
    """Bounds as a (k, 2) array of floats. One pair may stand for a list of one."""
    try:
        pairs = np.atleast_2d(np.asarray(bounds, dtype=float))
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.shape[1:] != (2,) or not len(pairs):
        raise InputError("bounds must be one [low, high] pair of numbers for each input")
    return pairs


def checked_bounds(bounds: Any, names: Sequence[str]) -> Array:
    pairs = as_pairs(bounds)
    if len(pairs) != len(names):
        raise InputError(f"{len(pairs)} pair(s) of bounds for the inputs {', '.join(names)}")
    for name, (low, high) in zip(names, pairs.tolist(), strict=True):
        if not np.isfinite(high - low):
            raise InputError(f"the bounds of {name} must be finite, not [{low}, {high}]")
        if low > high:
            raise InputError(f"the lower bound of {name}, {low}, is above its upper bound, {high}")
    return pairs


def whole_box(model: Any, bounds: Any) -> Array:
    """Checked bounds for every input of `model`."""
    pairs = as_pairs(bounds)
    check_width(model, len(pairs), "bounds")
    return checked_bounds(pairs, input_names(model, len(pairs)))
