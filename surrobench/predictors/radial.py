"""The radial kernel, on coordinates that already carry their length scales.

    k = (1 + a ε / (ε + 2)) exp(−a),   a = 2r² / (1 + sqrt(1 + ε r²))

This is one factor of the product kernel, of the whole distance r. It has no favoured directions,
so it suits a ridge or a kink that runs across the axes.
"""

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled, exponentiate, squared_distances


def radial_kernel(roughness: float, A: Array, B: Array | None = None) -> Array:
    """Between the rows of A and those of B, or, without B, the lower triangle for A and A."""
    K = squared_distances(A, B)
    _of_squares(roughness, K, B is None)
    return K


@compiled
def _of_squares(roughness: float, K: Array, triangle: bool) -> None:
    lift, decay = roughness / (roughness + 2), np.zeros((1, K.shape[1]))
    for i in range(len(K)):
        end = i + 1 if triangle else K.shape[1]
        for j in range(end):
            K[i, j] = decay[0, j] = 2 * K[i, j] / (1 + np.sqrt(1 + roughness * K[i, j]))
        exponentiate(decay, np.bool_(False), 0.0)
        for j in range(end):
            K[i, j] = (1 + lift * K[i, j]) * decay[0, j]
