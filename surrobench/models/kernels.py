"""Kernels between the rows of A and the rows of B, or, without B, the lower triangle for A and A.

The compiled loops run along the points of B, held input by input, so that they vectorise.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from surrobench.arrays import Array

# Fused multiply-add and reordered sums, but none of the assumptions about NaN and infinity.
compiled = njit(cache=True, fastmath={"contract", "reassoc", "nsz"}, error_model="numpy")


def squared_distances(A: Array, B: Array | None = None) -> Array:
    return _pairwise(_squared_distances, A, B)


def gaussian(theta: Array, A: Array, B: Array | None = None) -> Array:
    """Π exp(−θᵢ Δᵢ²)"""
    root = np.sqrt(theta)
    K = squared_distances(A * root, None if B is None else B * root)
    return np.exp(-K)


def cubic_spline(theta: Array, A: Array, B: Array | None = None) -> Array:
    """Π s(θᵢ |Δᵢ|), s(ξ) = 1 − 15ξ² + 30ξ³ up to 0.2, 1.25 (1 − ξ)³ up to 1, then 0."""
    return _pairwise(_cubic_spline, A * theta, None if B is None else B * theta)


def gaussian_gradient(theta: Array, U: Array, weighted: Array) -> Array:
    """Σ weightedᵢⱼ ∂ log Rᵢⱼ / ∂ log θ, below the diagonal."""
    return _gaussian_gradient(np.ascontiguousarray((U * np.sqrt(theta)).T), weighted)


def cubic_spline_gradient(theta: Array, U: Array, weighted: Array) -> Array:
    """Σ weightedᵢⱼ ∂ log Rᵢⱼ / ∂ log θ, below the diagonal."""
    return _cubic_spline_gradient(np.ascontiguousarray((U * theta).T), weighted)


def _pairwise(loop: Callable[..., None], A: Array, B: Array | None) -> Array:
    columns = np.ascontiguousarray((A if B is None else B).T)
    K = np.zeros((len(A), columns.shape[1]))
    loop(np.ascontiguousarray(A), columns, B is None, K)
    return K


@compiled
def _squared_distances(A: Array, columns: Array, triangle: bool, K: Array) -> None:
    for i in range(len(A)):
        row, end = K[i], i + 1 if triangle else K.shape[1]
        for k in range(len(columns)):
            a, b = A[i, k], columns[k]
            for j in range(end):
                row[j] += (a - b[j]) ** 2


@compiled
def _cubic_spline(A: Array, columns: Array, triangle: bool, K: Array) -> None:
    for i in range(len(A)):
        row, end = K[i], i + 1 if triangle else K.shape[1]
        for j in range(end):
            row[j] = 1.0
        for k in range(len(columns)):
            a, b = A[i, k], columns[k]
            for j in range(end):
                x = abs(a - b[j])
                far, near = max(1 - x, 0.0), max(0.2 - x, 0.0)
                row[j] *= 1.25 * far * far * far - 31.25 * near * near * near


@compiled
def _gaussian_gradient(columns: Array, weighted: Array) -> Array:
    gradient = np.zeros(len(columns))
    for i in range(len(weighted)):
        row = weighted[i]
        for k in range(len(columns)):
            a, b, total = columns[k, i], columns[k], 0.0
            for j in range(i):
                total += row[j] * (a - b[j]) ** 2
            gradient[k] -= total
    return gradient


@compiled
def _cubic_spline_gradient(columns: Array, weighted: Array) -> Array:
    gradient = np.zeros(len(columns))
    for i in range(len(weighted)):
        row = weighted[i]
        for k in range(len(columns)):
            a, b, total = columns[k, i], columns[k], 0.0
            for j in range(i):
                x = abs(a - b[j])
                far, near = max(1 - x, 1e-30), max(0.2 - x, 0.0)
                slope = 75 * near * near - 3 * far * far
                total += row[j] * x * slope / (far * far * far - 25 * near * near * near)
            gradient[k] += total
    return gradient
