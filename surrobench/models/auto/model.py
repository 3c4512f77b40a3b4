"""The estimator."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import check_random_state

from surrobench.arrays import Array
from surrobench.models.auto.description import describe
from surrobench.models.auto.ensemble import fit_ensemble
from surrobench.models.auto.sobol import sobol_indices
from surrobench.models.offers import WithLeaveOneOut, WithSobolIndices, WithUncertainty
from surrobench.models.parameters import SEED

MOST_INPUTS = 100
SCREENED_ROWS = 10_000
BLOCK = 1024


class Auto(WithUncertainty, WithLeaveOneOut, WithSobolIndices):
    """Gaussian processes and sparse polynomials of several structures, stacked.

    `random_state` orders the rows, which decides the folds and, on a large table, the rows that
    are searched. `structure_` says what was found.
    """

    merges_twins = True
    rules = {"random_state": SEED}

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> None:
        order = check_random_state(self.random_state or 0).permutation(len(z))
        U, z = U[order], z[order]
        self.columns_ = _strongest_inputs(U[:SCREENED_ROWS], z[:SCREENED_ROWS])
        self.low_, self.width_ = float(z.min()), float(np.ptp(z)) or 1.0
        self.ensemble_ = fit_ensemble(U[:, self.columns_], (z - self.low_) / self.width_)
        self.structure_ = describe(self.ensemble_)
        if len(self.columns_) < U.shape[1]:
            self.structure_ += f"; from the {MOST_INPUTS} strongest of {U.shape[1]} inputs"

    def _predict(self, U: Array) -> Array:
        shares, predictions = self.ensemble_.shares, self.ensemble_.predictions
        return self.low_ + self.width_ * self._in_blocks(lambda A: shares @ predictions(A), U)

    def _std(self, U: Array) -> Array:
        return self.width_ * np.sqrt(self._in_blocks(self.ensemble_.variance, U))

    def _covariance(self, A: Array, B: Array) -> Array:
        return self.width_**2 * self.ensemble_.covariance(A[:, self.columns_], B[:, self.columns_])

    def _leave_one_out(self) -> Array:
        return self.width_ * self.ensemble_.residuals

    def _sobol(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        return sobol_indices(self.ensemble_, bounds) if len(bounds) == len(self.columns_) else None

    def _in_blocks(self, evaluate: Callable[[Array], Array], U: Array) -> Array:
        starts = range(0, len(U), BLOCK)
        return np.concatenate([evaluate(U[at : at + BLOCK, self.columns_]) for at in starts])


def _strongest_inputs(U: Array, z: Array) -> Array:
    """Those that explain most of the output, each alone, by a straight line and a parabola."""
    if U.shape[1] <= MOST_INPUTS:
        return np.arange(U.shape[1])
    line = U - U.mean(axis=0)
    parabola = line**2 - (line**2).mean(axis=0)
    explained = sum((z @ F) ** 2 / ((F**2).sum(axis=0) + 1e-9) for F in (line, parabola))
    return np.sort(np.argsort(-explained, kind="stable")[:MOST_INPUTS])
