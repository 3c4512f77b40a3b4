"""Sparse polynomials as structures, and how far to trust their leave-one-out residuals."""

from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.legendre import term_values
from surrobench.models.auto.selection import select
from surrobench.models.auto.sparse import sparse_terms
from surrobench.models.auto.structure import Structure

FOLDS = 8
EXACT = 1e-6  # an error, over the output's deviation, that leaves nothing to look for


@dataclass(frozen=True)
class Trend:
    terms: Array
    variances: Array  # of their coefficients, over that of the outputs
    unexplained: float  # the share of the outputs' variance
    errors: Array  # when the terms too are chosen without the row
    optimism: float = 1.0  # their size over that of leave-one-out residuals

    def added_to(self, structure: Structure) -> Structure:
        return replace(structure, terms=self.terms, term_variances=self.variances)


def find_trend(U: Array, t: Array) -> Trend:
    """A term's variance is its mean square coefficient over the folds, so doubtful ones shrink."""
    y = (t - t.mean()) / (t.std() or 1)
    terms, costs, rows = sparse_terms(U, y)
    values = term_values(terms, U)
    mean, coefficients = _least_squares(values[rows], y)
    errors = y - mean - coefficients @ values[rows]
    unexplained = errors @ errors / max(len(y) - 1 - len(rows), 1)
    squares = np.zeros(len(terms))
    squares[rows] = coefficients**2
    if rms(errors) > EXACT:
        folds = np.arange(len(y)) % FOLDS
        for fold in range(min(FOLDS, len(y))):
            seen, unseen = values[:, folds != fold], folds == fold
            rows, _ = select(seen, y[~unseen], costs, 2 * len(rows) + 10)
            mean, coefficients = _least_squares(seen[rows], y[~unseen])
            errors[unseen] = y[unseen] - mean - coefficients @ values[rows][:, unseen]
            squares[rows] += coefficients**2
        squares /= FOLDS + 1
    kept = squares > 0
    return Trend(terms[kept], squares[kept], max(unexplained, 1e-14), errors * t.std())


def _least_squares(values: Array, y: Array) -> tuple[float, Array]:
    solution = np.linalg.lstsq(np.column_stack([np.ones(len(y)), values.T]), y)[0]
    return solution[0], solution[1:]
