"""The average information of Gilmour, Thompson and Cullis (1995), in place of a Hessian.

It is vₖᵀ C⁻¹ vₗ / variance, for the pushes vₖ = ∂ₖC α, off the directions that the mean and the
variance take up. It costs O(n²) a parameter, little more than the gradient.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from surrobench.arrays import Array
from surrobench.predictors.gaussian_process import TINY, Process


class Information(NamedTuple):
    matrix: Array
    factor: Array  # F, with F Fᵀ = matrix: a whitened push in each row


def average_information(process: Process, z: Array, pushes: Array) -> Information:
    """Of a process conditioned on the outputs z. Each row of `pushes` is a parameter's."""
    white = whiten(process, np.vstack([pushes, z - process.mean]))
    gram = white @ white.T
    length = np.sqrt(max(gram[-1, -1], TINY))
    of_variance = gram[-1, :-1] / length
    matrix = gram[:-1, :-1] - of_variance[:, None] * of_variance
    factor = white[:-1] - of_variance[:, None] * (white[-1] / length)
    return Information(matrix / process.variance, factor / np.sqrt(process.variance))


def whiten(process: Process, rows: Array) -> Array:
    """L⁻¹ applied to each row, less the part that a change of the mean would take up."""
    white, ones = blas.dtrsm(1.0, process.factor.T, rows.T, trans_a=True).T, process.white_ones
    return white - (white @ ones / (ones @ ones))[:, None] * ones
