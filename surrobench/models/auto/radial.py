"""The slopes of the radial kernel, whose formula is in `predictors.radial`."""

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.kernels import exponentiate, squared_distances


def radial_slopes(
    roughness: float, Z: Array, owner: Array, moves: Array, W: Array, alpha: Array
) -> tuple[Array, Array]:
    """As `product_slopes`: by log ε, and then by each move.

    A move m of the coordinate z changes K by 2 (zᵢ − zⱼ) (mᵢ − mⱼ) ∂K/∂r². Multiplied out, all
    the moves take a few products of matrices.
    """
    squares = squared_distances(Z, Z)
    root = np.sqrt(1 + roughness * squares)
    a, lift = 2 * squares / (1 + root), roughness / (roughness + 2)
    decay = a.copy()
    exponentiate(decay, np.bool_(False), 0.0)
    by_square = (lift - 1 - lift * a) * decay / root
    by_rough = a * (decay * (2 * lift / (roughness + 2)) - by_square * a * (roughness / 4))
    np.fill_diagonal(by_square, 0)
    coordinates = (Z - Z.mean(axis=0)).T
    z, H = coordinates[owner], (W + W.T) * by_square
    pulled = ((coordinates * alpha) @ by_square)[owner]
    pushes = moves * (z * (by_square @ alpha) - pulled)
    pushes += (z * moves * alpha) @ by_square - z * ((moves * alpha) @ by_square)
    slopes = (moves * (coordinates * H.sum(axis=0) - coordinates @ H)[owner]).sum(axis=1)
    return np.vstack([by_rough @ alpha, 2 * pushes]), np.r_[2 * (W * by_rough).sum(), 4 * slopes]
