"""The estimator."""

from dataclasses import replace
from typing import cast

import numpy as np
from sklearn.utils import check_random_state

from surrobench.arrays import Array
from surrobench.models.auto.description import describe
from surrobench.models.auto.ensemble import fit_ensemble
from surrobench.models.auto.sobol import sobol_indices
from surrobench.models.offers import WithLeaveOneOut, WithSobolIndices, WithUncertainty
from surrobench.models.parameters import SEED
from surrobench.predictors.mixture import Mixture

MOST_INPUTS = 100
SCREENED_ROWS = 10_000


class Auto(WithUncertainty, WithLeaveOneOut, WithSobolIndices):
    """Gaussian processes and sparse polynomials of several structures, stacked.

    `random_state` orders the rows, which decides the folds and, on a large table, the rows that
    are searched. `structure_` says what was found.
    """

    merges_twins = True
    rules = {"random_state": SEED}

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> Mixture:
        order = check_random_state(self.random_state or 0).permutation(len(z))
        U, z = U[order], z[order]
        columns = _strongest_inputs(U[:SCREENED_ROWS], z[:SCREENED_ROWS])
        low, width = float(z.min()), float(np.ptp(z)) or 1.0
        ensemble = fit_ensemble(U[:, columns], (z - low) / width)
        self.structure_, self.residuals_ = describe(ensemble), width * ensemble.residuals
        if len(columns) < U.shape[1]:
            self.structure_ += f"; from the {MOST_INPUTS} strongest of {U.shape[1]} inputs"
            self.scaling_ = self.scaling_.keeping(columns)
        return replace(ensemble.mixture, offset=low, scale=width)

    def _sobol(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        if len(bounds) + len(self.set_aside()) < self.n_features_in_:
            return None  # with so many inputs, Monte Carlo is quicker
        return sobol_indices(cast(Mixture, self.predictor_.surface), bounds)


def _strongest_inputs(U: Array, z: Array) -> Array:
    """Those that explain most of the output, each alone, by a straight line and a parabola."""
    if U.shape[1] <= MOST_INPUTS:
        return np.arange(U.shape[1])
    line = U - U.mean(axis=0)
    parabola = line**2 - (line**2).mean(axis=0)
    explained = sum((z @ F) ** 2 / ((F**2).sum(axis=0) + 1e-9) for F in (line, parabola))
    return np.sort(np.argsort(-explained, kind="stable")[:MOST_INPUTS])
