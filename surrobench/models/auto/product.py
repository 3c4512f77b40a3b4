"""The weighted product kernel, on coordinates that already carry their length scales.

    K = (Π (1 − wᵢ + wᵢ kᵢ) − c) / (1 − c),   c = Π (1 − wᵢ)
    k = (1 + a ε / (ε + 2)) exp(−a),          a = 2Δ² / (1 + sqrt(1 + ε Δ²))

Small weights w make the process additive, and weights near 1 make it ordinary Kriging. With no
roughness ε, k is Gaussian. With much, it is Matérn 3/2. In between it is Matérn 3/2 at the
distance sqrt(Δ² + 1/ε), so it is always positive definite.

`shape` holds the rows w and ε.
"""

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled, exponentiate


def product_kernel(shape: Array, A: Array, B: Array | None = None) -> Array:
    """Between the rows of A and those of B, or, without B, the lower triangle for A and A."""
    columns = np.ascontiguousarray((A if B is None else B).T)
    K = np.zeros((len(A), columns.shape[1]))
    _fill(shape, np.ascontiguousarray(A), columns, B is None, K)
    return K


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
def _kernel_row(
    shape: Array, point: Array, before: Array, columns: Array, end: int, space: Array, row: Array
) -> float:
    """K between a point and the first `end` others. Leaves exp(−a), a and the root in `space`.

    `space` already holds them for the point `before`, whose equal coordinates are not done again:
    spans and Sobol indices move only a few at a time. Returns c, which is never added in and so
    costs no digits.
    """
    m = len(columns)
    decay = space[0, : m * end].reshape(m, end)
    start = 0  # of a run of coordinates that have moved
    for i in range(m + 1):
        if i == m or point[i] == before[i]:
            if start < i:
                # A literal False would compile it a second time.
                exponentiate(decay[start:i], np.bool_(False), 0.0)
            start = i + 1
            continue
        here, rough, a, root = point[i], shape[1, i], space[1, i * end :], space[2, i * end :]
        for j in range(end):
            square = (here - columns[i, j]) ** 2
            root[j] = np.sqrt(1 + rough * square)
            decay[i, j] = a[j] = 2 * square / (1 + root[j])
    constant = 1.0
    for j in range(end):
        row[j] = 0.0
    for i in range(m):
        w, lift, a = shape[0, i], shape[1, i] / (shape[1, i] + 2), space[1, i * end :]
        for j in range(end):
            row[j] = row[j] * (1 - w) + (row[j] + constant) * w * (1 + lift * a[j]) * decay[i, j]
        constant *= 1 - w
    for j in range(end):
        row[j] *= 1 / (1 - constant)
    return constant


@compiled
def _fill(shape: Array, A: Array, columns: Array, triangle: bool, K: Array) -> None:
    space, nowhere = np.empty((3, columns.size)), np.full(len(columns), np.nan)
    for r in range(len(A)):
        before = nowhere if triangle or r == 0 else A[r - 1]
        _kernel_row(shape, A[r], before, columns, r + 1 if triangle else K.shape[1], space, K[r])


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
        constant = _kernel_row(shape, points[r], nowhere, columns, r, space, row)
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
