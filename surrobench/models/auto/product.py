"""The slopes of the weighted product kernel, whose formula is in `predictors.product`."""

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled
from surrobench.predictors.product import kernel_row


def product_slopes(
    shape: Array, Z: Array, owner: Array, moves: Array, W: Array, alpha: Array
) -> tuple[Array, Array]:
    """∂K α and Σ W ∘ ∂K, by each logit w, each log ε, and each move.

    Move p shifts the coordinate `owner[p]` of all points by `moves[p]`. W is a lower triangle.
    """
    count = shape.size + len(owner)
    pushes, slopes = np.zeros((count, len(Z))), np.zeros(count)
    points, columns, moves = (np.ascontiguousarray(array) for array in (Z, Z.T, moves))
    _differentiate(shape, points, columns, owner, moves, W, alpha, pushes, slopes)
    return pushes, slopes


@compiled
def _differentiate(
    shape: Array,
    points: Array,
    columns: Array,
    owner: Array,
    moves: Array,
    W: Array,
    alpha: Array,
    pushes: Array,
    slopes: Array,
) -> None:
    m, n = columns.shape
    space, by_gap = np.empty((3, m * n)), np.empty((m, n))
    row, by_weight, by_rough, change = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    nowhere = np.full(m, np.nan)
    for r in range(1, n):
        constant = kernel_row(shape, points[r], nowhere, columns, r, space, row)
        odds = constant / (1 - constant)
        for i in range(m):
            w, rough, here = shape[0, i], shape[1, i], points[r, i]
            decay, a, root = space[0, i * r :], space[1, i * r :], space[2, i * r :]
            lift = rough / (rough + 2)
            for j in range(r):
                k = (1 + lift * a[j]) * decay[j]
                by_k = w * (row[j] + odds) / (1 - w + w * k)
                by_weight[j] = by_k * (1 - w) * (k - 1) + odds * w * (1 - row[j])
                by_square = by_k * (lift * decay[j] - k) / root[j]
                by_gap[i, j] = 2 * by_square * (here - columns[i, j])
                by_lift = by_k * a[j] * decay[j] * lift
                by_rough[j] = by_lift * (2 / (rough + 2)) - by_square * a[j] ** 2 * (rough / 4)
            slopes[i] += _accumulate(by_weight, r, W[r], alpha, pushes[i])
            slopes[m + i] += _accumulate(by_rough, r, W[r], alpha, pushes[m + i])
        for p in range(len(owner)):
            i, here = owner[p], moves[p, r]
            for j in range(r):
                change[j] = by_gap[i, j] * (here - moves[p, j])
            slopes[2 * m + p] += _accumulate(change, r, W[r], alpha, pushes[2 * m + p])


@compiled
def _accumulate(change: Array, r: int, W_row: Array, alpha: Array, push: Array) -> float:
    """Adds row r of a symmetric ∂K, left of its zero diagonal, to ∂K α; returns its slope."""
    gathered, slope, here = 0.0, 0.0, alpha[r]
    for j in range(r):
        gathered += change[j] * alpha[j]
        slope += change[j] * W_row[j]
        push[j] += change[j] * here
    push[r] += gathered
    return 2 * slope
