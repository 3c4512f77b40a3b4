"""Surfaces that know their own error: a Gaussian process, and a Bayesian polynomial."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import blas

from surrobench.arrays import Array
from surrobench.predictors.coordinates import Coordinates
from surrobench.predictors.expansion import Kernel, block_rows
from surrobench.predictors.gaussian_process import TINY
from surrobench.predictors.legendre import term_values
from surrobench.predictors.overriding import overridable
from surrobench.predictors.surface import Surface, UncertainSurface, in_blocks


@dataclass(frozen=True)
class Prior:
    """kernel(coordinates(a), coordinates(b)) + Σ varianceⱼ termⱼ(a) termⱼ(b)

    The kernel is 1 between a point and itself, and the terms are Legendre's. Any may be absent.
    """

    kernel: Kernel | None
    coordinates: Coordinates | None = None
    terms: Array | None = None
    variances: Array | None = None

    def __call__(self, A: Array, B: Array | None = None) -> Array:
        """Without B, only the lower triangle is right."""
        if self.kernel is None:
            K = np.zeros((len(A), len(A if B is None else B)))
        elif self.coordinates is None:
            K = self.kernel(A, B)
        else:
            K = self.kernel(self.coordinates(A), None if B is None else self.coordinates(B))
        if self.terms is not None:
            values = term_values(self.terms, A)
            K += (values.T * self.variances) @ (values if B is None else term_values(self.terms, B))
        return K

    def diagonal(self, U: Array) -> Array | float:
        of_terms = 0.0 if self.terms is None else self.variances @ term_values(self.terms, U) ** 2
        if self.kernel is None:
            return of_terms
        # Not simply 1: a nearly exact fit needs the rounding that all the kernel's values share.
        origin = np.zeros((1, len(self.coordinates.scales) if self.coordinates else U.shape[1]))
        return self.kernel(origin, origin)[0, 0] + of_terms


@dataclass(frozen=True)
class Posterior(UncertainSurface):
    """A Gaussian process with an unknown constant mean, that has seen `points`.

    With C = prior(points, points) + noise and r = prior(points, u), errors have the covariance
    signal · (prior(a, b) − r_aᵀ C⁻¹ r_b + (1 − 1ᵀ C⁻¹ r_a) (1 − 1ᵀ C⁻¹ r_b) / 1ᵀ C⁻¹ 1).
    """

    mean: Surface  # on a large table it has seen more than `points`
    prior: Prior
    points: Array
    factor: Array  # L, with L Lᵀ = C
    white_ones: Array  # L⁻¹ 1
    signal: float
    noise: float  # its variance

    def predict(self, U: Array) -> Array:
        return self.mean.predict(U)

    def variance(self, U: Array, noise: bool) -> Array:
        return in_blocks(self._variance, U, block_rows(self.points)) + noise * self.noise

    def covariance(self, A: Array, B: Array) -> Array:
        (white_a, of_mean_a), (white_b, of_mean_b) = self._whiten(A), self._whiten(B)
        between = self.prior(A, B)
        return self.signal * (between - white_a.T @ white_b + np.outer(of_mean_a, of_mean_b))

    def _variance(self, U: Array) -> Array:
        white, of_mean = self._whiten(U)
        explained = np.einsum("ij,ij->j", white, white)
        return self.signal * np.maximum(self.prior.diagonal(U) - explained + of_mean**2, 0.0)

    def _whiten(self, U: Array) -> tuple[Array, Array]:
        """L⁻¹ r, and the error that comes of estimating the mean."""
        white = solve_lower(self.factor, self.prior(U, self.points).T)
        ones = self.white_ones
        return white, (1 - ones @ white) / math.sqrt(ones @ ones)


@dataclass(frozen=True)
class Regression(UncertainSurface):
    """A constant and Legendre terms, whose coefficients have the covariance noise · (Rᵀ R)⁻¹.

    It is a Posterior without a kernel, but there an exact fit's error would be lost in rounding.
    """

    mean: Surface
    terms: Array
    root: Array  # R
    noise: float  # its variance

    @classmethod
    def of(cls, mean: Surface, terms: Array, spreads: Array, points: Array, noise: float) -> Self:
        """`spreads` are the coefficients' prior variances, over that of the noise."""
        prior = np.diag(np.r_[0, np.maximum(spreads, TINY) ** -0.5])
        root: Any = np.linalg.qr(np.vstack([_with_constant(terms, points).T, prior]), mode="r")
        return cls(mean, terms, root, noise)

    def predict(self, U: Array) -> Array:
        return self.mean.predict(U)

    def variance(self, U: Array, noise: bool) -> Array:
        white = self._whiten(U)
        return self.noise * (np.einsum("ij,ij->j", white, white) + noise)

    def covariance(self, A: Array, B: Array) -> Array:
        return self.noise * self._whiten(A).T @ self._whiten(B)

    def _whiten(self, U: Array) -> Array:
        return solve_lower(self.root.T, _with_constant(self.terms, U))


@overridable
def solve_lower(L: Array, B: Array) -> Array:
    """L⁻¹ B"""
    return blas.dtrsm(1.0, L.T, B, trans_a=1)


def _with_constant(terms: Array, U: Array) -> Array:
    return np.vstack([np.ones(len(U)), term_values(terms, U)])
