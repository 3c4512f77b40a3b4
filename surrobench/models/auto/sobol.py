"""Sobol indices of members that are sums of products, f = Σᵣ cᵣ Πᵢ gᵣᵢ(xᵢ).

Every integral over the box is then a product of one-dimensional ones, done by Gauss quadrature.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss

from surrobench.arrays import Array
from surrobench.models.auto.ensemble import Ensemble
from surrobench.models.auto.legendre import legendre_table
from surrobench.models.auto.member import Member
from surrobench.models.auto.product import product_kernel

NODES = 96
BLOCK = 32
TOLERANCE = 1e-5  # of rounding in the variance, which large weights of both signs can swamp


def sobol_indices(ensemble: Ensemble, bounds: Array) -> tuple[Array, Array, Array] | None:
    if not all(member.structure.is_separable for member in ensemble.members):
        return None
    nodes, quadrature = leggauss(NODES)
    points, quadrature = (
        bounds[:, 0] + np.outer(nodes + 1, np.ptp(bounds, axis=1) / 2),
        quadrature / 2,
    )
    parts = [_products(member, points) for member in ensemble.members]
    c = np.concatenate([share * c for share, (c, _) in zip(ensemble.shares, parts, strict=True)])
    factors = np.concatenate([factors for _, factors in parts], axis=1)
    means = factors @ quadrature
    centred = (factors - means[:, :, None]) * np.sqrt(quadrature)
    variance, totals, rounding = _variances(c, means, centred)
    if not rounding < TOLERANCE * variance:
        return None
    d = len(bounds)
    first, second = np.zeros(d), np.zeros((d, d))
    for i in range(d):
        first[i] = ((c * np.delete(means, i, axis=0).prod(axis=0) @ centred[i]) ** 2).sum()
        for j in range(i):
            rest = c * np.delete(means, [i, j], axis=0).prod(axis=0)
            second[i, j] = second[j, i] = (((centred[i].T * rest) @ centred[j]) ** 2).sum()
    return first / variance, second / variance, totals / variance


def _products(member: Member, points: Array) -> tuple[Array, Array]:
    """The coefficients c, and the factors g at the points: (inputs, products, points)."""
    structure, d = member.structure, points.shape[1]
    terms = structure.terms.reshape(-1, d)
    factors = legendre_table(points, terms.max(initial=0))[np.arange(d)[:, None], terms.T]
    c = member.coefficients
    if structure.has_process:
        shape, w = structure.shape, structure.shape[0][:, None, None]
        A, B = structure.coordinates(member.centres), structure.coordinates(points)
        k = [product_kernel(shape[:, [i]].copy(), A[:, [i]], B[:, [i]]) for i in range(d)]
        factors = np.concatenate([factors, 1 - w + w * np.array(k)], axis=1)
        c = np.r_[c, member.weights / (1 - np.prod(1 - w))]
    return member.unit * c, factors


def _variances(c: Array, means: Array, centred: Array) -> tuple[float, Array, float]:
    """The variance, each input's total effect, and an estimate of their rounding error.

    With Cᵢ the covariances of the factors in input i, Mᵢ the products of their means, and
    Gᵢ = Cᵢ + Mᵢ: total effect i is cᵀ (Cᵢ Π_{j≠i} Gⱼ) c, and the variance is the sum over i of
    cᵀ (Cᵢ Π_{j<i} Gⱼ Π_{j>i} Mⱼ) c, all products being taken entry by entry.
    """
    variance, totals, squares = 0.0, np.zeros(len(means)), 0.0
    for start in range(0, len(c), BLOCK):
        rows = slice(start, start + BLOCK)
        C = centred[:, rows] @ centred.transpose(0, 2, 1)
        M = means[:, rows, None] * means[:, None]
        leading = C * _before(C + M) * np.outer(c[rows], c)
        totals += (leading * _before((C + M)[::-1])[::-1]).sum(axis=(1, 2))
        pieces = leading * _before(M[::-1])[::-1]
        variance, squares = variance + pieces.sum(), squares + (pieces**2).sum()
    return variance, totals, 10 * np.finfo(float).eps * np.sqrt(squares)


def _before(factors: Array) -> Array:
    """For each factor, the product of those before it."""
    return np.cumprod(np.concatenate([np.ones_like(factors[:1]), factors[:-1]]), axis=0)
