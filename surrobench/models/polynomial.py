"""Least-squares polynomials: the baselines `linear` and `quadratic`."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.models.offers import WithEquation, WithLeaveOneOut
from surrobench.models.parameters import COUNT, NONE, NOT_NEGATIVE, SEED
from surrobench.predictors.monomials import Monomials, monomial_values

CENTRE = 0.5
MOST_ENTRIES = 250_000_000  # of the rows × terms matrix; a fit holds about three such
RANK_TOLERANCE = 1e-13  # on squared singular values
RIDGES = np.logspace(-10, 1, 34)  # times the largest squared singular value
FULL_LEVERAGE = 1e-8


class Polynomial(WithEquation, WithLeaveOneOut):
    """Minimises |z − b − A c|² + ridge · |c|², where A holds every monomial up to `degree`.

    Left None, `ridge` is 0 unless terms outnumber rows, and then has the least leave-one-out
    error. Where terms depend on each other, c is the shortest solution.
    """

    rules = {"degree": COUNT, "ridge": NOT_NEGATIVE | NONE, "random_state": SEED}

    def __init__(self, degree: int = 1, ridge: float | None = None, random_state: int | None = 0):
        self.degree = degree
        self.ridge = ridge
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        terms = comb(inputs + self.degree, self.degree)
        if terms * max(rows, self.degree) > MOST_ENTRIES:
            raise InputError(
                f"a polynomial of degree {self.degree} in {inputs} inputs has {terms:,} terms, and "
                f"on {rows:,} rows would need {24 * terms * rows // 10**9:,} GB of memory; "
                "use a lower degree, mars or rf"
            )

    def _fit(self, U: Array, z: Array) -> Monomials:
        self.check(*U.shape)  # categories have become several columns each
        tables = tuple(
            np.array(list(combinations_with_replacement(range(U.shape[1]), order)))
            for order in range(1, self.degree + 1)
        )
        A = monomial_values(tables, U - CENTRE)
        means = A.mean(axis=0)
        A -= means
        Q, squares = _left_singular(A)
        ridge = self.ridge
        if ridge is None:
            ridge = _best_ridge(Q, squares, z) if A.shape[1] + 1 > len(A) else 0.0
            self.chosen_ = {"ridge": ridge}
        coefficients = np.zeros(A.shape[1])
        for _ in range(2):  # the second round wins back the digits that the Gram matrix lost
            residuals = z - A @ coefficients
            coefficients += (Q @ (residuals @ Q / (squares + ridge))) @ A
            if ridge:
                break
        self.residuals_ = _left_out_residuals(Q, squares, z, ridge)
        return Monomials(float(z.mean() - means @ coefficients), CENTRE, tables, coefficients)


def _left_singular(A: Array) -> tuple[Array, Array]:
    """Q and s² of A = Q diag(s) Vᵀ, without the null space, from the smaller Gram matrix."""
    wide = A.shape[1] >= len(A)
    squares, vectors = np.linalg.eigh(A @ A.T if wide else A.T @ A)
    kept = squares > RANK_TOLERANCE * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    return (vectors if wide else A @ (vectors / np.sqrt(squares))), squares


def _left_out_residuals(Q: Array, squares: Array, z: Array, ridge: float) -> Array:
    """eᵢ / (1 − hᵢᵢ); for a row that the fit must pass through, the limit as the ridge vanishes."""
    centred = z - z.mean()
    along = centred @ Q
    Q2 = Q * Q
    residuals, slack = centred - Q @ along, 1 - 1 / len(z) - Q2.sum(axis=1)
    free = slack > FULL_LEVERAGE
    weights, share = 1 / (squares + ridge), np.where(free, ridge, 1.0)
    return (free * residuals + share * (Q @ (weights * along))) / (
        free * slack + share * (Q2 @ weights)
    )


def _best_ridge(Q: Array, squares: Array, z: Array) -> float:
    ridges = RIDGES * squares[-1]
    losses = [np.square(_left_out_residuals(Q, squares, z, ridge)).sum() for ridge in ridges]
    return float(ridges[np.argmin(losses)])
