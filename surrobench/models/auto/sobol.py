"""Sobol indices of members that are sums of products, f = Σᵣ cᵣ Πᵢ gᵣᵢ(xᵢ).

Every integral over the box is then a product of one-dimensional ones, done by Gauss quadrature.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss

from surrobench.arrays import Array
from surrobench.predictors.coordinates import Coordinates
from surrobench.predictors.expansion import Expansion
from surrobench.predictors.legendre import Legendre, legendre_table
from surrobench.predictors.mixture import Mixture
from surrobench.predictors.posterior import Posterior, Regression
from surrobench.predictors.product import product_kernel
from surrobench.predictors.surface import Sum, Surface

NODES = 96
BLOCK = 32
TOLERANCE = 1e-5  # of rounding in the variance, which large weights of both signs can swamp


def sobol_indices(mixture: Mixture, bounds: Array) -> tuple[Array, Array, Array] | None:
    """None unless every member is a sum of products of smooth functions of one input each."""
    nodes, quadrature = leggauss(NODES)
    points, quadrature = (
        bounds[:, 0] + np.outer(nodes + 1, np.ptp(bounds, axis=1) / 2),
        quadrature / 2,
    )
    parts = []
    for share, member in zip(mixture.shares, mixture.members, strict=True):
        if not share:
            continue
        if not (isinstance(member, Posterior | Regression) and isinstance(member.mean, Sum)):
            return None
        for weight, part in zip(member.mean.weights, member.mean.parts, strict=True):
            if (products := _products(part, points)) is None:
                return None
            parts.append((share * weight * products[0], products[1]))
    if not parts or mixture.floor is not None:
        return None
    c = np.concatenate([c for c, _ in parts])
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


def _products(part: Surface, points: Array) -> tuple[Array, Array] | None:
    """The coefficients c, and the factors g at the points: (inputs, products, points)."""
    d = points.shape[1]
    match part:
        case Legendre(terms, coefficients):
            table = legendre_table(points, terms.max())
            return coefficients, table[np.arange(d)[:, None], terms.T]
        case Expansion(kernel, A, weights, coordinates=Coordinates() as coordinates):
            if kernel.formula == "product" and len(coordinates.axes) == len(coordinates.scales):
                shape, B = np.asarray(kernel.parameters), coordinates(points)
                k = [product_kernel(shape[:, [i]].copy(), A[:, [i]], B[:, [i]]) for i in range(d)]
                w = shape[0][:, None, None]
                return weights / (1 - np.prod(1 - w)), 1 - w + w * np.array(k)
    return None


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
