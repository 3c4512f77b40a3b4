"""The `std` of a model of curves, or of coarse and fine runs, which judges each part alone."""

import numpy as np

from surrobench.analysis.deviation import HELD, MOST_ROWS, for_new_families
from surrobench.arrays import Array
from surrobench.metrics import known
from surrobench.models.base import Surrogate
from surrobench.models.offers import WithUncertainty
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.labels import some_rows

DEVIATIONS = 1.96


def calibrated(model: Surrogate, validation: CrossValidation) -> Surrogate:
    """Widened until 95% of the held-out values would lie within 1.96 `std`."""
    if model.base_ is model:
        return for_new_families(model, validation)
    if not (isinstance(model, WithUncertainty) and validation.is_possible):
        return model
    return model.widened(widening(*held_out_bands(validation)))


def held_out_bands(validation: CrossValidation) -> tuple[Array, Array, Array]:
    """For some of the runs: their values, and the prediction and `std` of their fold's model."""
    rows = some_rows(len(validation.runs), MOST_ROWS)
    runs = validation.runs[rows]
    predicted, std = np.empty((2, *runs.y.shape))
    for fold, refit in zip(validation.folds, validation.refits(), strict=True):
        assert isinstance(refit, WithUncertainty)
        if (out := fold[rows]).any():
            predicted[out], std[out] = refit.predict(runs.X[out], return_std=True)
    return runs.y, predicted, std


def widening(observed: Array, predicted: Array, std: Array) -> float:
    least = np.finfo(float).eps * np.nanmax(abs(observed)) + np.finfo(float).tiny
    misses = known(abs(observed - predicted) / np.maximum(std, least))
    return max(1.0, float(np.quantile(misses, HELD)) / DEVIATIONS)
