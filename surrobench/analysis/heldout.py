"""Refits of a model on parts of its table, to learn how wrong it is on rows it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surrobench.analysis.blackbox import as_input, evaluator
from surrobench.arrays import Array
from surrobench.errors import InputError

FOLDS = 5


@dataclass(frozen=True)
class HeldOut:
    X: Array
    y: Array
    fold: Array  # the refit that did not see each row
    refits: list[Any]
    residuals: Array


def hold_out(
    model: Any, X: Array, y: Array, categorical: Sequence[int], groups: Array | None, seed: int
) -> HeldOut | None:
    """Each refit is tuned afresh. None where the table is too small to leave rows out."""
    from sklearn.base import clone

    from surrobench.validation.folds import assign_folds
    from surrobench.validation.twins import twin_labels

    fold = assign_folds(twin_labels(to_unit(X, X)) if groups is None else groups, FOLDS, seed)
    if not fold.any():
        return None
    options = {"categorical": categorical} if len(categorical) else {}
    refits, residuals = [], np.empty(len(y))
    for k in range(fold.max() + 1):
        out = fold == k
        refit = clone(model, safe=False)
        try:
            refit.fit(as_input(model, X[~out]), y[~out], **options)
        except InputError:
            return None
        refits.append(refit)
        residuals[out] = y[out] - evaluator(refit)(X[out])
    return HeldOut(X, y, fold, refits, residuals)


def to_unit(points: Array, table: Array) -> Array:
    """Points scaled so that `table` fills the unit cube."""
    width = np.ptp(table, axis=0)
    return (points - table.min(axis=0)) / np.where(width > 0, width, np.inf)
