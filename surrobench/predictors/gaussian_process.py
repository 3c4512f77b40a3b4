"""The algebra of a Gaussian process with an unknown constant mean, for any correlation matrix.

With C = R + nugget·I, the outputs are modelled as z ~ N(mean·1, variance·C). The mean and the
variance have closed-form best values, which leaves a likelihood "concentrated" on C alone.
Symmetric matrices are held in their lower triangle, diagonal included.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from surrobench.arrays import Array

TINY = 1e-300


@dataclass(frozen=True)
class Process:
    """A process conditioned on its data."""

    factor: Array  # L, with L Lᵀ = C
    white_ones: Array  # L⁻¹ 1
    weights: Array  # α = C⁻¹ (z − mean); the prediction is mean + r·α
    mean: float  # 1ᵀ C⁻¹ z / 1ᵀ C⁻¹ 1
    variance: float  # (z − mean)ᵀ α / n
    deviance: float  # n log variance + log det C: −2 log likelihood, but for a constant


def condition(R: Array, z: Array, nugget: float) -> Process | None:
    """None where C is not positive definite in floating point. Overwrites R."""
    n = len(z)
    R.flat[:: n + 1] += nugget
    # The transpose is the same memory in LAPACK's order, so nothing is copied.
    upper, failed = lapack.dpotrf(R.T, overwrite_a=True)
    if failed:
        return None
    white_ones = blas.dtrsv(upper, np.ones(n), trans=1)
    white = blas.dtrsv(upper, z, trans=1)
    mean = float(white_ones @ white / (white_ones @ white_ones))
    white -= mean * white_ones
    variance = max(float(white @ white) / n, TINY)
    deviance = n * math.log(variance) + 2 * float(np.log(upper.diagonal()).sum())
    return Process(upper.T, white_ones, blas.dtrsv(upper, white), mean, variance, deviance)


def deviance_slopes(process: Process) -> Array:
    """The lower triangle of W = C⁻¹ − α αᵀ / variance, with zeros above it.

    The derivative of the deviance is Σᵢⱼ Wᵢⱼ ∂Cᵢⱼ over the full matrices: twice the sum below the
    diagonal for a parameter of the correlation, and trace(W) for the nugget.
    """
    inverse, _ = lapack.dpotri(process.factor.T)
    return blas.dsyr(-1 / process.variance, process.weights, a=inverse, overwrite_a=True).T


def leave_one_out(process: Process) -> Array:
    """Each output minus its prediction from the others, the mean being estimated again.

    eᵢ = αᵢ / precisionᵢ (Dubrule, 1983).
    """
    return process.weights / left_out_precision(process)


def left_out_precision(process: Process) -> Array:
    """The diagonal of C⁻¹ − C⁻¹ 1 1ᵀ C⁻¹ / 1ᵀ C⁻¹ 1. eᵢ has the variance `variance` over it."""
    root, _ = lapack.dtrtri(process.factor.T)  # L⁻ᵀ
    along_ones = root @ process.white_ones
    diagonal = np.einsum("ij,ij->i", root, root)
    diagonal -= along_ones**2 / (process.white_ones @ process.white_ones)
    return np.maximum(diagonal, TINY)
