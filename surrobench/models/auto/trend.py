"""Sparse polynomials as structures, and how far to trust their leave-one-out residuals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.selection import select
from surrobench.models.auto.sparse import sparse_terms
from surrobench.models.auto.structure import Structure
from surrobench.predictors.legendre import term_values

FOLDS = 8
FOLDED_ROWS = 400  # with more rows than this, choosing terms flatters them too little to matter
TRUST_IN_FOLDS = 0.7  # folds also lose rows, and so overstate the errors
OFFERED_IN_FOLDS = 600
EXACT = 1e-6  # an error, over the output's deviation, that leaves nothing to look for
BESIDE_PLANE = 0.01  # a first guess at the share of the variance that is not linear


@dataclass(frozen=True)
class Trend:
    terms: Array
    variances: Array  # of their coefficients, over that of the outputs
    unexplained: float  # the share of the outputs' variance
    optimism: (
        float  # the errors when the terms too are chosen without the row, over leave-one-out's
    )

    def added_to(self, structure: Structure) -> Structure:
        return replace(structure, terms=self.terms, term_variances=self.variances)


def whole_plane(d: int) -> Trend:
    """Every input's slope, all thought alike. Few rows cannot pay for so many terms one by one."""
    return Trend(np.eye(d, dtype=int), np.full(d, 1 / d), BESIDE_PLANE, 1.0)


def find_trend(U: Array, t: Array) -> Trend:
    """A term's variance is its mean square coefficient over the folds, so doubtful ones shrink."""
    y = (t - t.mean()) / (t.std() or 1)
    terms, costs, rows = sparse_terms(U, y)
    likeliest = np.union1d(rows, np.argsort(costs, kind="stable")[:OFFERED_IN_FOLDS])
    terms, costs, rows = terms[likeliest], costs[likeliest], np.searchsorted(likeliest, rows)
    values = term_values(terms, U)
    _, coefficients, errors, leverage = _least_squares(values[rows], y)
    unexplained = max(errors @ errors / max(len(y) - 1 - len(rows), 1), 1e-14)
    left_out = rms(errors / np.maximum(1 - leverage, 1e-6))
    if left_out < EXACT or not len(rows) or len(y) > FOLDED_ROWS:
        return Trend(terms[rows], coefficients**2, unexplained, 1.0)
    squares, folds = np.zeros((FOLDS + 1, len(terms))), np.arange(len(y)) % FOLDS
    squares[-1, rows] = coefficients**2
    for fold in range(min(FOLDS, len(y))):
        seen, unseen = values[:, folds != fold], folds == fold
        chosen, _ = select(seen, y[~unseen], costs, int(1.3 * len(rows)) + 8)
        mean, coefficients, _, _ = _least_squares(seen[chosen], y[~unseen])
        errors[unseen] = y[unseen] - mean - coefficients @ values[chosen][:, unseen]
        squares[fold, chosen] = coefficients**2
    kept = (squares[-1] > 0) | ((squares > 0).sum(axis=0) > 2)
    return Trend(
        terms[kept],
        squares.mean(axis=0)[kept],
        unexplained,
        max(1, rms(errors) / left_out) ** TRUST_IN_FOLDS,
    )


def _least_squares(values: Array, y: Array) -> tuple[float, Array, Array, Array]:
    """The constant, the coefficients, the residuals and the leverages."""
    Q, R = np.linalg.qr(np.column_stack([np.ones(len(y)), values.T]))
    solution = solve_triangular(R, Q.T @ y)
    return solution[0], solution[1:], y - Q @ (Q.T @ y), (Q**2).sum(axis=1)
