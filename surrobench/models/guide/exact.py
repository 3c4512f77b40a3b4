"""An output that is a sparse polynomial, as many masses and costs are, is known from few runs."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.sparse import sparse_terms
from surrobench.predictors.legendre import term_values

EXACT = 1e-7  # of the outputs' deviation, in the prediction of each run from the others
SPARE_RUNS = 3  # beyond the coefficients, or it could be exact by chance
LEAST_ERROR = 1e-9


@dataclass(frozen=True)
class Polynomial:
    terms: Array
    coefficients: Array
    root: Array  # of their covariance

    def predict(self, X: Array, is_doubted: bool) -> tuple[Array, Array]:
        values = _values(self.terms, X)
        return values @ self.coefficients, np.linalg.norm(values @ self.root, axis=1)


def exact_polynomial(X: Array, t: Array) -> Polynomial | None:
    """For X in [−1, 1] and a standardised output."""
    if len(X) < X.shape[1] + SPARE_RUNS:
        return None
    offered, _, rows = sparse_terms((X + 1) / 2, t)
    if len(rows) + 1 + SPARE_RUNS > len(X):
        return None
    inverse = np.linalg.pinv(values := _values(offered[rows], X))
    leverage = np.einsum("ij,ji->i", values, inverse)
    errors = t - values @ (coefficients := inverse @ t)
    if leverage.max() > 1 - EXACT or abs(errors / (1 - leverage)).max() > EXACT:
        return None
    return Polynomial(offered[rows], coefficients, max(errors.std(), LEAST_ERROR) * inverse)


def _values(terms: Array, X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), term_values(terms, (X + 1) / 2).T])
