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


@compiled
def kernel_row(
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
        kernel_row(shape, A[r], before, columns, r + 1 if triangle else K.shape[1], space, K[r])
