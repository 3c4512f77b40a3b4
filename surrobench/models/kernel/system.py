"""The system [[K + λI, P], [Pᵀ, 0]] [α; c] = [z; 0] of the interpolants and LSSVR.

P spans the tail: a constant, or a plane. K, given by its lower triangle, need only be positive
definite on the weights that Pᵀα = 0 allows. The leave-one-out residuals are αᵢ over the i-th
diagonal entry of the system's inverse (Rippa, 1999).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled

ROUNDING = float(np.finfo(float).eps)
RIDGE_OVER_ROUNDING = 4  # a margin, since the projection adds rounding errors of its own
MORE_RIDGE = 10  # where the factorisation fails all the same
FULL_LEVERAGE = 1 - 1e-8  # as near 1 as rounding lets a point's leverage on the tail be told
BLOCK = 32  # columns of workspace, with which LAPACK takes its faster, blocked route


class Solution(NamedTuple):
    weights: Array  # α
    tail: Array  # P c, the tail's value at each point
    residuals: Array  # of leave-one-out; NaN for a point without which the tail is undetermined
    ridge: float  # the λ that was used


def least_ridge(rows: int, largest: float) -> float:
    """The λ that outweighs rounding, in a matrix whose entries reach `largest`.

    Below it the factors describe rounding errors, and Rippa's formula reports on those.
    """
    return RIDGE_OVER_ROUNDING * ROUNDING * rows * largest


def largest_entry(K: Array) -> float:
    """1 where all are 0, as between two points a unit apart under the thin-plate kernel."""
    return max(float(K.max()), -float(K.min())) or 1.0


def solve(K: Array, z: Array, ridge: float, basis: Array | None = None) -> Solution:
    """`basis` is P with orthonormal columns, by default the constant.

    K is projected off the tail and given a plain block in its place, so that one Cholesky
    factorisation serves: M = (I − PPᵀ) K (I − PPᵀ) + c PPᵀ + λI.
    """
    n, largest = len(z), largest_entry(K)
    P = np.full((n, 1), n**-0.5) if basis is None else basis
    filler = largest + ridge
    KP = blas.dsymm(1.0, K.T, P)
    V = KP - 0.5 * (P @ (P.T @ KP) + filler * P)
    ridge = max(ridge, least_ridge(n, largest))
    while True:
        M = blas.dsyr2k(-1.0, P, V, beta=1.0, c=K.T)
        M.T.flat[:: n + 1] += ridge
        factor, failed = lapack.dpotrf(M, overwrite_a=True)
        if not failed:
            break
        ridge *= MORE_RIDGE
    weights = blas.dtrsv(factor, blas.dtrsv(factor, z - P @ (z @ P), trans=1))
    weights -= P @ (weights @ P)
    root, _ = lapack.dtrtri(factor, overwrite_c=True)
    leverage = np.einsum("ij,ij->i", P, P)
    diagonal = np.einsum("ij,ij->i", root, root) - leverage / (filler + ridge)
    residuals = weights / np.where(leverage < FULL_LEVERAGE, diagonal, np.nan)
    return Solution(weights, P @ (z @ P - weights @ KP), residuals, ridge)


class RidgePath:
    """The leave-one-out error under a constant tail, for any λ at O(n²) each.

    The first half of an eigendecomposition is enough: with K = Q T Qᵀ and T tridiagonal, T + λI
    factors in O(n). K is bordered with ones first, which makes the constant Q's first column, so
    that the other columns span just the weights that sum to zero.
    """

    def __init__(self, K: Array, z: Array) -> None:
        n = len(z)
        bordered = np.ones((n + 1, n + 1), order="F")
        bordered[1:, 1:] = K
        work = BLOCK * (n + 1)
        reflectors, diagonal, beside, scales, _ = lapack.dsytrd(
            bordered, lower=True, lwork=work, overwrite_a=True
        )
        Q, *_ = lapack.dorgqr(reflectors[1:, :n], scales, lwork=work, overwrite_a=True)
        self.vectors, self.diagonal, self.beside = Q.T[1:], diagonal[2:], beside[1:]
        self.z = self.vectors @ z

    def errors(self, ridges: Array) -> Array:
        """The mean squared residual at each λ; infinite where rounding has the upper hand."""
        return _path_errors(self.vectors, self.diagonal, self.beside, self.z, ridges)


@compiled
def _path_errors(vectors: Array, diagonal: Array, beside: Array, z: Array, ridges: Array) -> Array:
    """With T + λI = L D Lᵀ and Y = L⁻¹ Qᵀ, the inverse is Yᵀ D⁻¹ Y. Y is made a row at a time."""
    n = vectors.shape[1]
    errors = np.zeros(len(ridges))
    for r in range(len(ridges)):
        row, weights, inverse = np.zeros(n), np.zeros(n), np.zeros(n)
        pivot, solved = np.inf, 0.0
        for k in range(len(vectors)):
            link = beside[k] / pivot
            pivot = diagonal[k] + ridges[r] - link * beside[k]
            if not pivot > 0:
                errors[r] = np.inf
                break
            solved = z[k] - link * solved
            reciprocal = 1 / pivot
            for i in range(n):
                row[i] = vectors[k, i] - link * row[i]
                share = row[i] * reciprocal
                weights[i] += share * solved
                inverse[i] += share * row[i]
        else:
            for i in range(n):
                errors[r] += (weights[i] / inverse[i]) ** 2 / n
    return errors
