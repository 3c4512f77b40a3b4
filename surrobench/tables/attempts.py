"""Every run that a table tells of, with those that gave no output."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.runs import Runs
from surrobench.tables.values import is_text, labels_in, levels_in


def attempts_in(frame: pd.DataFrame, runs: Runs, codes: Sequence[float]) -> Runs:
    """`runs`, and the other rows of the table, whose inputs are NaN where they are missing.

    A level that only these rows have gets a code after those of the levels in `runs`.
    """
    rows = np.setdiff1d(np.arange(len(frame)), runs.rows)
    rows = rows[frame.iloc[rows].notna().any(axis=1)]
    if not len(rows):
        return runs
    failed, labels = frame.iloc[rows], dict(runs.inputs.labels)
    X = np.empty((len(rows), len(runs.inputs)))
    for at, name in enumerate(runs.inputs):
        if name in labels:
            labels[name] = tuple(dict.fromkeys([*labels[name], *levels_in(failed[name])]))
            code_of = {label: code for code, label in enumerate(labels[name])}
            X[:, at] = [code_of.get(label, np.nan) for label in labels_in(failed[name])]
        else:
            X[:, at] = _numbers(failed[name], runs.inputs.bounds[at], codes)
    X, order = np.vstack([runs.X, X]), np.argsort(np.r_[runs.rows, rows])
    inputs = Inputs.of_columns(X[np.isfinite(X).all(axis=1)], runs.inputs, labels)
    outputs = {name: np.r_[y, np.full(len(rows), np.nan)] for name, y in runs.outputs.items()}
    return replace(Runs.of(inputs, X, outputs), rows=np.r_[runs.rows, rows])[order]


def _numbers(column: pd.Series, bounds: Array, codes: Sequence[float]) -> Array:
    """A solver that fails may write its code in place of the inputs too."""
    numbers = pd.to_numeric(column, errors="coerce") if is_text(column) else column
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    is_far = np.abs(values - bounds.mean()) > 2 * np.ptp(bounds)
    return np.where(np.isin(values, codes) & is_far, np.nan, values)
