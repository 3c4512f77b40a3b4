"""The estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, cast

import numpy as np
from scipy.spatial import KDTree
from sklearn.utils import check_random_state

from surrobench.arrays import Array
from surrobench.models.auto.description import describe
from surrobench.models.auto.ensemble import FEWEST_SEARCHED, fit_ensemble
from surrobench.models.auto.held_out import FOLDS
from surrobench.models.auto.sobol import sobol_indices
from surrobench.models.offers import WithLeaveOneOut, WithSobolIndices, WithUncertainty
from surrobench.models.parameters import SEED
from surrobench.predictors.mixture import Mixture
from surrobench.validation.shared_values import sharings

MOST_INPUTS = 100
SCREENED_ROWS = 10_000
LONG_SWEEP = 15  # rows to a run; with fewer, a row left out errs about as a run does
ROUNDED_ZERO = 1e-12  # of the outputs' range; scaling leaves smaller values too few digits


class Auto(WithUncertainty, WithLeaveOneOut, WithSobolIndices):
    """Gaussian processes and sparse polynomials of several structures, stacked.

    `random_state` orders the rows, which decides the folds and, on a large table, the rows that
    are searched. `structure_` says what was found.
    """

    merges_twins = True
    _families: tuple[Array, Array | None] | None = None
    rules = {"random_state": SEED}

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit_families(
        self, X: Array, y: Array, categorical: Sequence[int], labels: Array | None
    ) -> Self:
        self._families = X, labels
        try:
            return self.fit(X, y, categorical)
        finally:
            del self._families

    def _families_of(self, U: Array) -> Array | None:
        """By place, since the rows have been reordered and their twins merged."""
        X, labels = self._families or (U, _long_sweeps(U[:, np.isnan(self.scaling_.level)]))
        if labels is None:
            return None
        found = labels[KDTree(self.scaling_.to_unit(X)).query(U)[1]] if self._families else labels
        first = found[:FEWEST_SEARCHED]
        return found if len(first) - np.bincount(first).max() >= len(first) / 2 > FOLDS else None

    def _fit(self, U: Array, z: Array) -> Mixture:
        order = check_random_state(self.random_state or 0).permutation(len(z))
        U, z = U[order], z[order]
        columns = _strongest_inputs(U[:SCREENED_ROWS], z[:SCREENED_ROWS])
        low, width = float(z.min()), float(np.ptp(z)) or 1.0
        assert self._sample
        least = max(self.scaling_.restore(z).min() / self.scaling_.y_scale / width, ROUNDED_ZERO)
        zero = -float(least) if _spans_decades(self._sample[1]) else None
        ensemble = fit_ensemble(U[:, columns], (z - low) / width, self._families_of(U), zero)
        self.structure_, self.residuals_ = describe(ensemble), width * ensemble.residuals
        if len(columns) < U.shape[1]:
            self.structure_ += f"; from the {MOST_INPUTS} strongest of {U.shape[1]} inputs"
            self.scaling_ = self.scaling_.keeping(columns)
        return replace(ensemble.mixture, offset=low, scale=width)

    def _sobol(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        if len(bounds) + len(self.set_aside()) < self.n_features_in_:
            return None  # with so many inputs, Monte Carlo is quicker
        return sobol_indices(cast(Mixture, self.predictor_.surface), bounds)


def _long_sweeps(U: Array) -> Array | None:
    """The runs of a long table with one swept input, for a fit that is told of no families."""
    long = [
        labels
        for labels, equal_in in sharings(U)
        if len(equal_in) == U.shape[1] - 1 and len(U) >= LONG_SWEEP * (labels.max() + 1)
    ]
    return min(long, key=np.max, default=None)


def _spans_decades(y: Array) -> bool:
    """Positive, with many values near 0: an output that crosses 0 would have left some below."""
    return bool(y.min() > 0 and np.quantile(y, 0.25) < y.max() / 20 and y.min() < y.max() / 100)


def _strongest_inputs(U: Array, z: Array) -> Array:
    """Those that explain most of the output, each alone, by a straight line and a parabola."""
    if U.shape[1] <= MOST_INPUTS:
        return np.arange(U.shape[1])
    line = U - U.mean(axis=0)
    parabola = line**2 - (line**2).mean(axis=0)
    explained = sum((z @ F) ** 2 / ((F**2).sum(axis=0) + 1e-9) for F in (line, parabola))
    return np.sort(np.argsort(-explained, kind="stable")[:MOST_INPUTS])
