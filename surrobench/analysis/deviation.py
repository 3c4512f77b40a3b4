"""A model's `std`, made to hold for a new family.

A fit judges itself by single rows, which their families give away.
"""

import numpy as np

from surrobench.models.base import Surrogate
from surrobench.models.offers import WithUncertainty
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.families import are_in_families
from surrobench.validation.labels import some_rows

HELD, DEVIATIONS = 0.95, 1.96
MOST_ROWS = 4096


def for_new_families(model: Surrogate, validation: CrossValidation) -> Surrogate:
    """Widened until 95% of the held-out rows would lie within 1.96 `std`."""
    runs = validation.runs
    if not (isinstance(model, WithUncertainty) and validation.is_possible):
        return model
    if model.constant_ or not are_in_families(runs):
        return model
    rows, misses = some_rows(len(runs), MOST_ROWS), []
    for fold, refit in zip(validation.folds, validation.refits(), strict=True):
        assert isinstance(refit, WithUncertainty)
        if len(out := runs[rows[fold[rows]]]):
            std = np.maximum(refit.std(out.X), np.finfo(float).eps * np.ptp(runs.y))
            misses.append(abs(out.y - refit.predict(out.X)) / std)
    return model.widened(max(1.0, float(np.quantile(np.concatenate(misses), HELD)) / DEVIATIONS))
