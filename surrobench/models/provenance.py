"""What a fitted model knows of the runs behind it, and how it reads points in their terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs, default_names
from surrobench.models.success import Failures
from surrobench.predictors.scaling import Scaling
from surrobench.runs import Runs

DEFAULT_TARGET = "y"


@dataclass(frozen=True)
class Provenance:
    inputs: Inputs
    runs: Runs | None = None
    target: str = DEFAULT_TARGET
    cv_nrmse: float = math.nan
    failures: Failures | None = None

    @classmethod
    def of_arrays(
        cls, X: Array, y: Array, names: Sequence[str], categorical: Sequence[int]
    ) -> Self:
        """The whole numbers in a categorical column are its labels."""
        X, names, labels = X.copy(), list(names) or default_names(X.shape[1]), {}
        for column in categorical:
            numbers, X[:, column] = np.unique(np.rint(X[:, column]), return_inverse=True)
            labels[names[column]] = [str(int(number)) for number in numbers]
        inputs = Inputs.of_columns(X, names, labels)
        return cls(inputs, Runs.of(inputs, X, {DEFAULT_TARGET: y}))


def recoded(scaling: Scaling, inputs: Inputs) -> Scaling:
    """For a fit to categories that were whole numbers, which are now the labels in `inputs`."""
    level = scaling.level.copy()
    for column in np.flatnonzero(~np.isnan(level)):
        level[column] = inputs.labels[inputs[scaling.source[column]]].index(str(int(level[column])))
    return replace(scaling, level=level)


def has_names(inputs: Inputs) -> bool:
    return list(inputs) != default_names(len(inputs))


def coded_points(X: Any, inputs: Inputs) -> Array:
    """From a DataFrame by name, or from an array in order; categories are given by their labels."""
    X = X.rename(columns=str) if hasattr(X, "columns") else X
    by_name = hasattr(X, "columns") and (has_names(inputs) or set(inputs) & set(X.columns))
    if not by_name or (list(X.columns) == list(inputs) and not inputs.labels):
        X = np.asarray(X, dtype=object) if inputs.labels else check_array(X, dtype=np.float64)
        if X.shape[1:] != (len(inputs),):
            raise InputError(f"X must have a column for each of {', '.join(inputs)}, not {X.shape}")
        if not inputs.labels:
            return X
    import pandas as pd

    from surrobench.tables.values import encode_inputs

    frame = X if by_name else pd.DataFrame(X, columns=list(inputs)).infer_objects()
    return encode_inputs(frame, inputs, inputs.labels, "X")
