"""A model's `std`, made to hold for a new family.

A fit judges itself by single rows, which their families give away.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from surrobench.models.base import Surrogate
from surrobench.models.offers import WithUncertainty
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.families import are_in_families
from surrobench.validation.labels import some_rows

HELD = 0.95
ENOUGH_FAMILIES = 20  # for the refits to stand for the model itself
MOST_ROWS, NEW_DESIGNS = 4096, 256


def for_new_families(model: Surrogate, validation: CrossValidation) -> Surrogate:
    """Widened until 95% of new runs should lie within 1.96 `std`.

    The held-out rows show how far the refits are too sure. With few families the model itself may
    be surer still, so its typical `std` at new designs must also reach their typical error. Either
    is known from so many families only, which Student's law allows for.
    """
    runs = validation.runs
    if not (isinstance(model, WithUncertainty) and validation.is_possible):
        return model
    if model.constant_ or not are_in_families(runs):
        return model
    rows, rounding = some_rows(len(runs), MOST_ROWS), np.finfo(float).eps * np.ptp(runs.y)
    misses, stds = np.empty((2, len(rows)))
    for fold, refit in zip(validation.folds, validation.refits(), strict=True):
        assert isinstance(refit, WithUncertainty)
        if len(out := runs[rows[at := fold[rows]]]):
            misses[at], stds[at] = abs(out.y - refit.predict(out.X)), refit.std(out.X)
    families = len(set(runs.groups))
    normal, student = ndtri((1 + HELD) / 2), stdtrit(families - 1, (1 + HELD) / 2)
    of_refits = np.quantile(misses / (stds + rounding), HELD) / normal
    if families >= ENOUGH_FAMILIES:
        return model.widened(float(of_refits * student / normal) or 1.0)
    new = runs.inputs.from_unit(np.random.default_rng(0).random((NEW_DESIGNS, len(runs.inputs))))
    of_model = np.median(misses) / (np.median(model.std(new)) + rounding) / ndtri(0.75)
    return model.widened(max(1.0, float(max(of_refits, of_model) * student / normal)))
