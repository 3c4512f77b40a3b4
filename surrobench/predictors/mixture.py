"""Several uncertain surfaces, pooled."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.surface import UncertainSurface


@dataclass(frozen=True)
class Mixture(UncertainSurface):
    """offset + scale · Σ shareᵢ memberᵢ(u), with variances multiplied by `calibration`."""

    members: tuple[UncertainSurface, ...]
    shares: Array
    calibration: float = 1.0
    offset: float = 0.0
    scale: float = 1.0

    def predict(self, U: Array) -> Array:
        return self.offset + self.scale * (self.shares @ self._predictions(U))

    def variance(self, U: Array, noise: bool) -> Array:
        variances = np.array([member.variance(U, noise) for member in self.members])
        pooled = pooled_variance(self.shares, self._predictions(U), variances)
        return self.scale**2 * self.calibration * pooled

    def covariance(self, A: Array, B: Array) -> Array:
        a, b = (found - self.shares @ found for found in map(self._predictions, (A, B)))
        total = (a.T * self.shares) @ b
        for share, member in zip(self.shares, self.members, strict=True):
            total += share * member.covariance(A, B)
        return self.scale**2 * self.calibration * total

    def _predictions(self, U: Array) -> Array:
        return np.array([member.predict(U) for member in self.members])


def pooled_variance(shares: Array, predictions: Array, variances: Array) -> Array:
    """The members' own, and their disagreement."""
    return shares @ (variances + (predictions - shares @ predictions) ** 2)
